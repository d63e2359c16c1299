//! Cloth against what must hold: its length, its energy, and what it may not pass through.

use glam::{DQuat, DVec3};
use whipcord_motion::cloth::{Cloth, ClothError, ClothMesh, ClothSettings, Surroundings};
use whipcord_motion::{Capsule, Transform};

const FRAME: f64 = 1.0 / 60.0;

fn at(x: f64, y: f64, z: f64) -> Surroundings<'static> {
    let mut around = Surroundings::default();
    (around.place.position, around.has_floor) = (DVec3::new(x, y, z), true);
    around
}

fn pinned(side: Option<DVec3>) -> ClothSettings {
    let mut settings = ClothSettings::default();
    settings.pinned_side = side;
    settings
}

fn run(cloth: &mut Cloth, seconds: f64, around: &Surroundings) {
    for _ in 0..(seconds / FRAME).round() as usize {
        cloth.step(FRAME, around);
    }
}

/// The most that any edge is longer than at rest, as a share.
fn stretch(cloth: &Cloth, mesh: &ClothMesh, scale: DVec3) -> f64 {
    let sides = mesh.triangles().iter();
    let sides = sides.flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let stretches = sides.map(|side| {
        let [a, b] = side.map(usize::from);
        let rest = ((mesh.points()[a] - mesh.points()[b]) * scale).length();
        cloth.points()[a].distance(cloth.points()[b]) / rest - 1.0
    });
    stretches.fold(0.0, f64::max)
}

#[test]
fn hanging_cloth_stretches_under_2_percent_and_then_sleeps() {
    for (cells, size, x) in [(12, 1.0, 0.0), (32, 1.0, 99_000.0), (63, 6.0, 0.0)] {
        let (mesh, scale, around) = (ClothMesh::square(cells), DVec3::splat(size), at(x, x, 1.0));
        let mut cloth = Cloth::new(&mesh, scale, &ClothSettings::default(), around.place);
        for _ in 0..300 {
            cloth.step(FRAME, &around);
            let stretch = stretch(&cloth, &mesh, scale);
            assert!(stretch < 0.02, "{cells} cells stretch by {stretch}");
        }
        assert!((cloth.bounds().min.z - 1.0).abs() < 0.02 * size);
        assert!(cloth.is_asleep(), "{cells} cells");
    }
}

#[test]
fn a_swinging_cloth_gains_no_energy() {
    for (weight, stiffness) in [(0.2, 0.2), (20.0, 0.0), (20.0, 1.0)] {
        let (mesh, mut around, mut settings) = (
            ClothMesh::sheet(),
            at(0.0, 0.0, 5.0),
            pinned(Some(DVec3::Z)),
        );
        (settings.weight, settings.stiffness) = (weight, stiffness);
        // It starts level, so it swings down through a quarter turn.
        around.place.rotation = DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2);
        let mut cloth = Cloth::new(&mesh, DVec3::ONE, &settings, around.place);
        let (step, count) = (1.0 / 480.0, mesh.points().len() as f64);
        let mut energy = |_| {
            let before = cloth.points().to_vec();
            cloth.step(step, &around);
            let energies = before.iter().zip(cloth.points()).map(|(&old, &new)| {
                (old.distance(new) / step).powi(2) / 2.0 + 9.81 * (new.z - 5.0)
            });
            energies.sum::<f64>() / count
        };
        // In J/kg. Hanging straight down it has lost 9.81 m/s² times 0.5 m.
        let mut least = 0.0_f64;
        for energy in (0..4800).map(&mut energy) {
            assert!(energy < least + 0.02, "{energy} after {least}");
            least = least.min(energy);
        }
        assert!((least + 4.905).abs() < 0.1, "{least}");
    }
}

#[test]
fn a_flag_flies_and_flutters_in_wind_and_droops_without() {
    let (mesh, scale, mut around) = (
        ClothMesh::sheet(),
        DVec3::new(1.5, 1.0, 1.0),
        at(0.75, 0.0, 4.0),
    );
    let mut flag = Cloth::new(&mesh, scale, &pinned(Some(DVec3::NEG_X)), around.place);
    // The middle of the free edge.
    let tip = |flag: &Cloth| flag.points()[6 * 13 + 12];
    run(&mut flag, 4.0, &around);
    assert!(tip(&flag).x < 0.9 && tip(&flag).z < 3.7, "{}", tip(&flag));

    around.wind = DVec3::new(0.0, 10.0, 0.0);
    run(&mut flag, 3.0, &around);
    let mut sideways = Vec::new();
    for _ in 0..120 {
        flag.step(FRAME, &around);
        assert!(tip(&flag).y > 1.1 && tip(&flag).z > 3.8, "{}", tip(&flag));
        sideways.push(tip(&flag).x);
    }
    let swings = sideways.windows(2).filter(|pair| pair[0] * pair[1] < 0.0);
    assert!(swings.count() >= 6 && sideways.iter().any(|x| x.abs() > 0.1));
    assert!(flag.points()[0].distance(DVec3::new(0.0, 0.0, 5.0)) < 1e-5);
}

#[test]
fn loose_cloth_lies_on_the_floor_or_falls_without_one() {
    for has_floor in [true, false] {
        let mut around = at(0.0, 0.0, 1.0);
        (around.has_floor, around.place.rotation) = (has_floor, DQuat::from_rotation_x(1.0));
        let mut cloth = Cloth::new(&ClothMesh::sheet(), DVec3::ONE, &pinned(None), around.place);
        run(&mut cloth, 8.0, &around);
        let bounds = cloth.bounds();
        if has_floor {
            assert!(bounds.min.z >= 0.0 && bounds.max.z < 0.15, "{bounds:?}");
        } else {
            assert!(bounds.max.z < -5.0, "{bounds:?}");
        }
        assert_eq!(cloth.is_asleep(), has_floor);
    }
}

fn post(y: f64) -> [Capsule; 1] {
    [Capsule {
        from: DVec3::new(0.0, y, 0.2),
        to: DVec3::new(0.0, y, 1.5),
        radius: 0.2,
    }]
}

#[test]
fn a_body_wakes_a_curtain_and_pushes_it_aside() {
    let (mesh, calm) = (ClothMesh::sheet(), at(0.0, 0.0, 1.0));
    let mut cloth = Cloth::new(&mesh, DVec3::ONE, &ClothSettings::default(), calm.place);
    run(&mut cloth, 3.0, &calm);
    assert!(cloth.is_asleep());
    for frame in 0..=45 {
        let (body, mut around) = (post(-1.0 + f64::from(frame) * 1.5 * FRAME), calm);
        around.capsules = &body;
        cloth.step(FRAME, &around);
        for point in cloth.points() {
            let axis = body[0].from.with_z(point.z.clamp(0.2, 1.5));
            assert!(point.distance(axis) > 0.2, "{point} is inside");
        }
    }
    assert!(cloth.points()[12 * 13 + 6].y > 0.3);
}

#[test]
fn simd_and_scalar_agree_exactly() {
    let (mesh, settings, mut calm) = (
        ClothMesh::square(9),
        pinned(Some(DVec3::Z)),
        at(0.0, 0.0, 0.0),
    );
    calm.wind = DVec3::new(3.0, 4.0, 0.0);
    let [simd, scalar] = [Cloth::new, Cloth::scalar].map(|make| {
        let mut cloth = make(&mesh, DVec3::splat(2.0), &settings, calm.place);
        for frame in 0..120 {
            let (body, mut around) = (post(0.5), calm);
            around.capsules = &body;
            around.place.position.x = f64::from(frame) * 0.002;
            cloth.step(FRAME, &around);
        }
        cloth
    });
    assert!(simd.bounds().max.y > 0.5);
    assert_eq!(simd.points(), scalar.points());
}

#[test]
fn any_treatment_leaves_it_finite_and_on_its_pins() {
    let (mesh, mut random) = (ClothMesh::sheet(), fastrand::Rng::with_seed(16));
    for _ in 0..30 {
        let mut settings = ClothSettings::default();
        settings.weight = [0.01, 0.2, 20.0][random.usize(..3)];
        settings.stiffness = random.f64();
        let size = [0.01, 1.0, 100.0][random.usize(..3)];
        let mut around = at(0.0, 0.0, 1.0);
        let mut cloth = Cloth::new(&mesh, DVec3::splat(size), &settings, around.place);
        for _ in 0..40 {
            let mut vector = || DVec3::from_array([(); 3].map(|()| random.f64() * 2.0 - 1.0));
            let (jump, wind, turn) = (vector(), vector() * 29.0, vector());
            around.wind = wind;
            around.place = Transform {
                position: around.place.position + jump * [0.3, 1000.0][random.usize(..9) / 8],
                rotation: DQuat::from_scaled_axis(turn * 0.3),
            };
            cloth.step(random.f64() * 0.05, &around);
            let pin = around.place.point(DVec3::new(-0.5, 0.0, 1.0) * size);
            for point in cloth.points() {
                assert!(point.distance(pin) < 2.5 * size + 0.05, "{point} {pin}");
            }
        }
        let before = cloth.points().to_vec();
        around.wind.x = f64::NAN;
        cloth.step(FRAME, &around);
        assert_eq!(cloth.points(), before);
    }
}

#[test]
fn seams_and_backs_are_welded_and_limits_are_kept() {
    let [a, b, c, d] = [DVec3::ZERO, DVec3::X, DVec3::Z, DVec3::X + DVec3::Z];
    let split = [a, b, c, c + 1e-7, b, d];
    let mesh = ClothMesh::new(&split, &[[0, 1, 2], [3, 4, 5], [2, 1, 0]]).unwrap();
    assert_eq!(mesh.points(), [a, b, c, d]);
    assert_eq!(mesh.triangles(), [[0, 1, 2], [2, 1, 3]]);

    let strip = |count: u32| {
        let zigzag = |index: u32| DVec3::new((index / 2).into(), 0.0, (index % 2).into());
        let triangles: Vec<_> = (2..count).map(|last| [last - 2, last - 1, last]).collect();
        ClothMesh::new(&(0..count).map(zigzag).collect::<Vec<_>>(), &triangles).err()
    };
    assert_eq!(strip(4096), None);
    assert_eq!(strip(4097), Some(ClothError::TooManyPoints(4097)));
    assert_eq!(strip(0), Some(ClothError::NoTriangles));
    let with_nan = ClothMesh::new(&[a, b, DVec3::NAN], &[[0, 1, 2]]);
    assert_eq!(with_nan, Err(ClothError::BadCorner));
}
