//! Converts coordinates between Whipcord's convention and an engine's.

use glam::{Affine3A, DQuat, DVec3, Mat3A, Vec3A};
use whipcord_motion::Transform;

use crate::boundary::{Error, Result, finite};
use crate::{Convention, Matrix, Placement, Quat, Vec3};

const X: Vec3A = Vec3A::X;
const Y: Vec3A = Vec3A::Y;
const Z: Vec3A = Vec3A::Z;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Axes {
    /// From our axes to the engine's. It may be a reflection.
    turn: Mat3A,
    /// -1 for a reflection, which reverses the direction of every rotation.
    handedness: f32,
    /// The engine's units in a metre.
    unit: f32,
    /// From the axes that the engine's importer gives a glTF model, back to the file's.
    to_file: Mat3A,
    /// In our convention.
    origin: DVec3,
}

fn export(vector: Vec3A) -> Vec3 {
    Vec3 {
        x: vector.x,
        y: vector.y,
        z: vector.z,
    }
}

impl Axes {
    pub(crate) fn new(convention: u32) -> Result<Self> {
        use Convention::{Gltf, Native, Unity, Unreal};
        // Unity's glTF importers negate x, and Unreal's exchanges y and z.
        let (turn, unit, to_file) = match [Native, Gltf, Unity, Unreal]
            .into_iter()
            .find(|known| *known as u32 == convention)
        {
            Some(Native) => ([X, Y, Z], 1.0, [X, Y, Z]),
            Some(Gltf) => ([X, -Z, Y], 1.0, [X, Y, Z]),
            Some(Unity) => ([X, Z, Y], 1.0, [-X, Y, Z]),
            Some(Unreal) => ([Y, X, Z], 100.0, [X, Z, Y]),
            None => {
                return Err(Error::invalid(format!(
                    "convention is {convention}, which is no WhipcordConvention"
                )));
            }
        };
        let [turn, to_file] = [turn, to_file].map(|[x, y, z]| Mat3A::from_cols(x, y, z));
        Ok(Self {
            turn,
            handedness: turn.determinant(),
            unit,
            to_file,
            origin: DVec3::ZERO,
        })
    }

    pub(crate) fn set_origin(&mut self, origin: DVec3) -> Result<()> {
        finite(origin.element_sum(), "the origin")?;
        self.origin = self.to_native(origin);
        Ok(())
    }

    pub(crate) fn length(&self, metres: f64) -> f32 {
        metres as f32 * self.unit
    }

    pub(crate) fn vector(&self, vector: DVec3) -> Vec3 {
        export(self.turn * vector.as_vec3a() * self.unit)
    }

    pub(crate) fn point(&self, point: DVec3) -> Vec3 {
        self.vector(point - self.origin)
    }

    pub(crate) fn scale(&self, scale: DVec3) -> Vec3 {
        export(self.turn.abs() * scale.as_vec3a())
    }

    pub(crate) fn heading(&self, degrees: f64) -> f32 {
        degrees as f32 * self.handedness
    }

    pub(crate) fn rotation(&self, rotation: DQuat) -> Quat {
        let Vec3 { x, y, z } = export(self.turn * rotation.xyz().as_vec3a() * self.handedness);
        Quat {
            x,
            y,
            z,
            w: rotation.w as f32,
        }
    }

    pub(crate) fn placement(&self, transform: &Transform) -> Placement {
        Placement {
            position: self.point(transform.position),
            rotation: self.rotation(transform.rotation),
        }
    }

    /// Stands an imported model upright in its prop's frame.
    pub(crate) fn model_rotation(&self) -> Quat {
        let upright = Mat3A::from_cols(X, Z, -Y);
        let [x, y, z, w] = glam::Quat::from_mat3a(&(self.turn * upright * self.to_file)).to_array();
        Quat { x, y, z, w }
    }

    /// Returns the function that gives a node's matrix in the world, for a model in this frame.
    pub(crate) fn node_matrices(&self, frame: &Transform) -> impl Fn(&Affine3A) -> Matrix + use<> {
        let outer = self.turn * Mat3A::from_quat(frame.rotation.as_quat());
        let (offset, unit, to_file) = (
            self.turn * (frame.position - self.origin).as_vec3a(),
            self.unit,
            self.to_file,
        );
        move |node| {
            let axes = outer * node.matrix3 * to_file;
            Matrix {
                x_axis: export(axes.x_axis),
                y_axis: export(axes.y_axis),
                z_axis: export(axes.z_axis),
                position: export((outer * node.translation + offset) * unit),
            }
        }
    }

    fn to_native(self, vector: DVec3) -> DVec3 {
        glam::Mat3::from(self.turn.transpose()).as_dmat3() * vector / f64::from(self.unit)
    }

    pub(crate) fn native_vector(&self, Vec3 { x, y, z }: Vec3, name: &str) -> Result<DVec3> {
        let vector = Vec3A::new(x, y, z).as_dvec3();
        finite(vector.element_sum(), name).map(|_| self.to_native(vector))
    }

    pub(crate) fn native_point(&self, point: Vec3, name: &str) -> Result<DVec3> {
        Ok(self.native_vector(point, name)? + self.origin)
    }

    pub(crate) fn native_heading(&self, degrees: f32) -> Result<f64> {
        finite((degrees * self.handedness).into(), "heading")
    }
}
