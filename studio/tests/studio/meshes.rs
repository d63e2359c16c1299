//! Meshes, read back by the `gltf` crate.

use std::f32::consts::PI;

use glam::Vec3;

use crate::support::*;

#[test]
fn each_shape_has_its_size_and_its_volume_and_faces_outward() {
    let folder = Folder::new();
    for (shape, volume) in [
        ("box", 24.0),
        ("cylinder", 6.0 * PI),
        ("sphere", 4.0 * PI),
        ("plane", 0.0),
    ] {
        folder.run(&format!(
            "mesh {shape} --size 2,3,4 --color #ff8000 -o @m.glb"
        ));
        let file = gltf::Gltf::from_slice(&std::fs::read(folder.path("m.glb")).unwrap()).unwrap();
        let primitive = file.meshes().next().unwrap().primitives().next().unwrap();
        let half = Vec3::new(1.0, if shape == "plane" { 0.0 } else { 2.0 }, 1.5);
        let bounds = primitive.bounding_box();
        assert!(
            half.abs_diff_eq(bounds.max.into(), 1e-5)
                && half.abs_diff_eq(-Vec3::from(bounds.min), 1e-5),
            "{shape}"
        );
        assert!(
            (primitive
                .material()
                .pbr_metallic_roughness()
                .base_color_factor()[1]
                - 0.2159)
                .abs()
                < 1e-3
        );

        let reader = primitive.reader(|_| file.blob.as_deref());
        let points: Vec<Vec3> = reader.read_positions().unwrap().map(Vec3::from).collect();
        let normals: Vec<Vec3> = reader.read_normals().unwrap().map(Vec3::from).collect();
        let indices: Vec<usize> = reader
            .read_indices()
            .unwrap()
            .into_u32()
            .map(|index| index as usize)
            .collect();
        let mut enclosed = 0.0;
        for triangle in indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| points[index]);
            assert!(
                (b - a).cross(c - a).normalize().dot(normals[triangle[0]]) > 0.9,
                "{shape}"
            );
            enclosed += a.dot(b.cross(c)) / 6.0;
        }
        assert!(
            (enclosed - volume).abs() <= volume * 0.02,
            "{shape}: {enclosed}"
        );
    }
    for size in ["0.009", "50.1", "1,1,0"] {
        folder.assert_refused(
            &format!("mesh box --size {size} -o @m.glb"),
            "from 0.01 to 50",
        );
    }
}
