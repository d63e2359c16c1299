//! Simple meshes as glTF.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use glam::{DVec3, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use whipcord_entities::text::quote;
use whipcord_retarget::GlbWriter;
use whipcord_studio_edits::numbers::numbers;

use crate::error::{Error, Result};
use crate::folder::extension;
use crate::operation::{Operation, Outcome};
use crate::workspace::{Workspace, shown};

const AROUND: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Shape {
    Box,
    Cylinder,
    Sphere,
    Plane,
}

/// Make a box, an upright cylinder, a sphere or a level plane, centred on its origin, as a .glb
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Mesh {
    /// Which shape to make
    shape: Shape,
    /// The .glb file to write
    #[arg(short, long, value_name = "M.glb")]
    output: PathBuf,
    /// Its width, depth and height in metres, or one number for all (default 1). A plane needs no height
    #[arg(long, value_name = "X,Y,Z", value_delimiter = ',')]
    #[schemars(length(min = 1, max = 3), inner(range(min = 0.01, max = 50)))]
    size: Option<Vec<f64>>,
    /// Its colour, such as #8b5a2b (default: grey)
    #[arg(long, value_name = "HEX")]
    color: Option<String>,
}

impl Operation for Mesh {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        let size = match *self.size.as_deref().unwrap_or(&[1.0]) {
            [all] => DVec3::splat(all),
            [x, y] if self.shape == Shape::Plane => DVec3::new(x, y, 1.0),
            [x, y, z] => DVec3::new(x, y, z),
            _ => {
                return Err(Error::Usage(
                    "the size must be one number, or a width, a depth and a height".into(),
                ));
            }
        };
        if extension(&self.output) != "glb" {
            return Err(Error::Usage(format!(
                "{} should end in .glb",
                shown(&self.output)
            )));
        }
        let (surface, color) = (
            Surface::of(self.shape),
            linear(self.color.as_deref().unwrap_or("b0b0b0"))?,
        );
        let y_up = |vector: Vec3| [vector.x, vector.z, -vector.y];
        let (scale, mut writer) = (size.as_vec3(), GlbWriter::default());
        let positions: Vec<_> = surface
            .corners
            .iter()
            .map(|(at, _)| y_up(*at * scale / 2.0))
            .collect();
        let normals: Vec<_> = surface
            .corners
            .iter()
            .map(|(_, normal)| y_up((*normal / scale).normalize()))
            .collect();
        let attributes =
            json!({ "POSITION": writer.floats(&positions), "NORMAL": writer.floats(&normals) });
        let material =
            json!({ "baseColorFactor": color, "metallicFactor": 0, "roughnessFactor": 0.8 });
        let document = json!({
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": self.shape, "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": attributes, "indices": writer.indices(&surface.indices), "material": 0 }] }],
            "materials": [{ "pbrMetallicRoughness": material, "doubleSided": self.shape == Shape::Plane }],
        });
        workspace
            .folder
            .write(&self.output, &GlbWriter::pack(writer.parts(document)))?;
        let size = if self.shape == Shape::Plane {
            size.with_z(0.0)
        } else {
            size
        };
        Ok(json!({ "output": self.output, "size": numbers(size, 6), "triangles": surface.indices.len() / 3 }).into())
    }
}

/// Parses an sRGB colour and converts it to the linear values that glTF uses.
fn linear(hex: &str) -> Result<[f32; 4]> {
    let digits = Some(hex.trim_start_matches('#')).filter(|digits| digits.len() == 6);
    let [_, red, green, blue] = digits
        .and_then(|digits| u32::from_str_radix(digits, 16).ok())
        .ok_or_else(|| {
            Error::Usage(format!(
                "the colour must be like #8b5a2b, got {}",
                quote(hex)
            ))
        })?
        .to_be_bytes();
    let decoded = |part: f32| {
        if part <= 0.04045 {
            part / 12.92
        } else {
            ((part + 0.055) / 1.055).powf(2.4)
        }
    };
    Ok([red, green, blue, 255].map(|part| decoded(f32::from(part) / 255.0).min(1.0)))
}

/// A triangle mesh that spans −1 to 1 on each axis, with z up.
#[derive(Default)]
struct Surface {
    /// The vertices, each as a position and a normal.
    corners: Vec<(Vec3, Vec3)>,
    indices: Vec<u32>,
}

impl Surface {
    fn of(shape: Shape) -> Self {
        let mut surface = Self::default();
        let ring = |share: f32| Vec3::new((share * TAU).cos(), (share * TAU).sin(), 0.0);
        match shape {
            Shape::Plane => surface.square(Vec3::Z, 0.0),
            Shape::Box => {
                for axis in Vec3::AXES {
                    surface.square(axis, 1.0);
                    surface.square(-axis, 1.0);
                }
            }
            Shape::Cylinder => {
                surface.grid(AROUND, 1, |u, v| (ring(u).with_z(v * 2.0 - 1.0), ring(u)));
                surface.grid(AROUND, 1, |u, v| ((ring(u) * v).with_z(-1.0), Vec3::NEG_Z));
                surface.grid(AROUND, 1, |u, v| {
                    ((ring(u) * (1.0 - v)).with_z(1.0), Vec3::Z)
                });
            }
            Shape::Sphere => surface.grid(AROUND, AROUND / 2, |u, v| {
                let (sin, cos) = (v * PI - FRAC_PI_2).sin_cos();
                ((ring(u) * cos).with_z(sin), (ring(u) * cos).with_z(sin))
            }),
        }
        surface
    }

    fn square(&mut self, normal: Vec3, out: f32) {
        let across = Vec3::new(normal.z, normal.x, normal.y);
        self.grid(1, 1, |u, v| {
            (
                normal * out + across * (u * 2.0 - 1.0) + normal.cross(across) * (v * 2.0 - 1.0),
                normal,
            )
        });
    }

    /// Adds a grid of triangles. Seen from outside, the first parameter of `corner` runs to the
    /// right and the second runs upward.
    fn grid(&mut self, columns: u32, rows: u32, corner: impl Fn(f32, f32) -> (Vec3, Vec3)) {
        let first = self.corners.len() as u32;
        for row in 0..=rows {
            self.corners
                .extend((0..=columns).map(|column| {
                    corner(column as f32 / columns as f32, row as f32 / rows as f32)
                }));
        }
        for cell in 0..rows * columns {
            let low = first + cell + cell / columns;
            let high = low + columns + 1;
            for triangle in [[low, low + 1, high + 1], [low, high + 1, high]] {
                let [a, b, c] = triangle.map(|index| self.corners[index as usize].0);
                // Half of each cell at a pole has no area.
                if (b - a).cross(c - a).length() > 1e-6 {
                    self.indices.extend(triangle);
                }
            }
        }
    }
}
