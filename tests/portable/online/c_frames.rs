//! What a frame holds, in each convention.
#![allow(
    unsafe_code,
    clippy::undocumented_unsafe_blocks,
    reason = "every pointer here is null, a local's or a C string's"
)]

use glam::{Quat as Rotation, Vec3 as Vector};
use whipcord_client::*;

use super::c_client::{CClient, assert_near, items, ok, serve, text};

fn turned(Quat { x, y, z, w }: Quat, vector: [f32; 3]) -> Vec3 {
    let Vector { x, y, z } = Rotation::from_xyzw(x, y, z, w) * Vector::from(vector);
    Vec3 { x, y, z }
}

/// A convention's directions, from its engine's manual.
struct Engine {
    convention: Convention,
    right_forward_up: [Vector; 3],
    unit: f32,
    /// The heading of someone who has turned a quarter to the left.
    left_turn: f32,
    /// Where its importer puts a glTF file's x, y and z axes.
    imported: [Vector; 3],
}

const ENGINES: [Engine; 4] = {
    const X: Vector = Vector::X;
    const Y: Vector = Vector::Y;
    const Z: Vector = Vector::Z;
    [
        Engine {
            convention: Convention::Native,
            right_forward_up: [X, Y, Z],
            unit: 1.0,
            left_turn: 90.0,
            imported: [X, Y, Z],
        },
        Engine {
            convention: Convention::Gltf,
            right_forward_up: [X, Vector::NEG_Z, Y],
            unit: 1.0,
            left_turn: 90.0,
            imported: [X, Y, Z],
        },
        Engine {
            convention: Convention::Unity,
            right_forward_up: [X, Z, Y],
            unit: 1.0,
            left_turn: -90.0,
            imported: [Vector::NEG_X, Y, Z],
        },
        Engine {
            convention: Convention::Unreal,
            right_forward_up: [Y, X, Z],
            unit: 100.0,
            left_turn: -90.0,
            imported: [X, Z, Y],
        },
    ]
};

impl Engine {
    fn direction(&self, [right, forward, up]: [f32; 3]) -> [f32; 3] {
        let axes = self.right_forward_up;
        (axes[0] * right + axes[1] * forward + axes[2] * up).into()
    }

    fn point(&self, metres: [f32; 3]) -> [f32; 3] {
        self.direction(metres.map(|length| length * self.unit))
    }
}

#[test]
fn each_convention_has_its_engines_axes_units_and_turns() {
    let script = "const left = { x: 0, y: 0, z: 90 };
        kcds.world.Prop.spawn('shape:box', { x: 11, y: 12, z: 13 }, left, { x: 2, y: 3, z: 4 });
        const npc = kcds.characters.Npc.create({ position: { x: 5, y: 7, z: 0 }, rotation: left, model: 'figure' });
        kcds.characters.Animations.define('hold', { keys: [{ time: 0, pose: { RightArm: [50, 20, 0] } }] });
        npc.playAnimation('hold');
        npc.pauseAnimation();
        kcds.world.World.setWind({ x: 1, y: 2, z: 3 });
        kcds.core.Events.on('playerReady', (player) => player.spawn({ x: 1, y: 2, z: 0 }, left));";
    let figure = whipcord_retarget::figure::Figure {
        roll_seed: 3,
        ..Default::default()
    }
    .glb();
    let served = serve(script, "", &[("resources/yard/stream/figure.glb", &figure)]);
    let mut reference = served.client("Rust");
    for engine in ENGINES {
        let mut client = CClient::join(&served, engine.convention);
        let frame = client.until("the NPC", |frame| {
            items(frame.characters)
                .last()
                .is_some_and(|last| last.models.count == 1)
        });
        let (prop, characters) = (items(frame.props)[0], items(frame.characters));
        assert_near(prop.placement.position, engine.point([11.0, 12.0, 13.0]));
        assert_near(prop.scale, engine.direction([2.0, 3.0, 4.0]).map(f32::abs));
        assert_near(
            turned(prop.placement.rotation, engine.direction([0.0, 1.0, 0.0])),
            engine.direction([-1.0, 0.0, 0.0]),
        );
        assert_near(frame.wind, engine.point([1.0, 2.0, 3.0]));
        // A prop's glTF has its x to the right, its y up, and its z to the back.
        for (axis, wanted) in
            engine
                .imported
                .into_iter()
                .zip([[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, -1.0, 0.0]])
        {
            assert_near(
                turned(frame.model_rotation, axis.into()),
                engine.direction(wanted),
            );
        }

        let own = characters
            .iter()
            .find(|character| character.id == frame.own_id)
            .unwrap();
        assert_near(own.position, engine.point([1.0, 2.0, 0.0]));
        assert_eq!(
            (text(own.nickname).as_str(), own.heading),
            ("Zoë", engine.left_turn)
        );

        let (npc, scene) = (characters.last().unwrap(), reference.update());
        let (view, model) = (&scene.npcs()[0], items(npc.models)[0]);
        assert_eq!(
            [npc.joints.count, frame.skeleton.count],
            [view.body.joints.len(); 2]
        );
        let arm = items(frame.skeleton)
            .iter()
            .position(|joint| text(joint.name) == "RightForeArm")
            .unwrap();
        let (joint, wanted) = (items(npc.joints)[arm], view.body.joints[arm]);
        assert_near(
            joint.position,
            engine.point(wanted.position.as_vec3().into()),
        );
        assert_near(
            turned(joint.rotation, engine.direction([1.0, 2.0, 3.0])),
            engine.direction((wanted.rotation.as_quat() * Vector::new(1.0, 2.0, 3.0)).into()),
        );

        let node = items(model.nodes)
            .iter()
            .position(|node| text(node.name).ends_with("RightForeArm"))
            .unwrap();
        let (matrix, vertex) = (items(model.matrices)[node], Vector::new(0.1, 0.2, 0.3));
        let imported = (engine.imported[0] * vertex.x
            + engine.imported[1] * vertex.y
            + engine.imported[2] * vertex.z)
            * engine.unit;
        let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis, matrix.position]
            .map(|Vec3 { x, y, z }| [x, y, z]);
        let Vector { x, y, z } =
            glam::Affine3A::from_cols_array_2d(&columns).transform_point3(imported);
        let in_frame = view.model.nodes[node].transform_point3(vertex).as_dvec3();
        let wanted = view.model.frame.position + view.model.frame.rotation * in_frame;
        assert_near(Vec3 { x, y, z }, engine.point(wanted.as_vec3().into()));

        let [x, y, z] = engine.point([10.0, 10.0, 10.0]).map(f64::from);
        ok(whipcord_set_origin(client.0, x, y, z));
        assert_near(
            items(client.update().props)[0].placement.position,
            engine.point([1.0, 2.0, 3.0]),
        );

        let [x, y, z] = engine.point([-7.0, -6.0, -10.0]);
        ok(whipcord_set_movement(
            client.0,
            Vec3 { x, y, z },
            -engine.left_turn,
            Vec3::default(),
        ));
        crate::support::eventually("the move", || {
            let stance = reference.update().player(frame.own_id)?.stance;
            (stance.position.distance([3.0, 4.0, 0.0].into()) < 0.01
                && (stance.heading.rem_euclid(360.0) - 270.0).abs() < 1.0)
                .then_some(())
        });
    }
}

#[test]
fn a_frame_has_ropes_cloth_the_hud_sounds_and_state() {
    let script = "const { Audio, Light, Prop, Rope, Vfx, World } = kcds.world, { Hud } = kcds.ui, spot = { x: 1, y: 2, z: 3 };
        Rope.create({ kind: 'chain', length: 3, segments: 10, from: spot, to: { x: 3, y: 2, z: 3 } });
        Prop.spawn('shape:sheet', { x: 0, y: 9, z: 3 }).setCloth({ pin: 'left' });
        Hud.set(null, 'life', { anchor: 'bottomLeft', bar: { value: 3, max: 8, label: 'Größe', color: '#102030' } });
        Hud.set(null, 'score', { table: { columns: ['who', 'points'], rows: [['Ada', 12], ['Bo', 0.5]] } });
        Hud.set(null, 'clock', { countdown: { seconds: 5000 } });
        const light = Light.spawn(spot, { radius: 12 });
        Audio.loopAt('hum', spot, { volume: 0.5 });
        World.state.set('round', { number: 2 });
        kcds.core.Events.fromClient('now', () => { Audio.playAt('crack', spot); Vfx.burst('dust', spot) });
        kcds.core.Events.on('playerReady', (player) => player.setVisible(false));
        Prop.spawn('shape:box', { x: 9, y: 9, z: 0 });
        kcds.core.Events.fromClient('dim', () => { Light.spawn(spot, { radius: 4 }); light.destroy() });";
    let served = serve(script, "", &[("resources/yard/stream/hum.wav", b"RIFF")]);
    let mut client = CClient::join(&served, Convention::Native);
    let frame = client.until("the cloth and the chain", |frame| {
        frame.cloths.count == 1 && frame.ropes.count == 1
    });

    let (rope, cloth) = (items(frame.ropes)[0], items(frame.cloths)[0]);
    assert_eq!((rope.kind, rope.points.count), (RopeKind::Chain, 11));
    assert_near(items(rope.points)[0], [1.0, 2.0, 3.0]);
    assert_eq!(
        (cloth.id, cloth.points.count, cloth.triangles.count),
        (items(frame.props)[0].id, 13 * 13, 12 * 12 * 6)
    );

    let solid: Vec<_> = items(frame.props)
        .iter()
        .map(|prop| prop.is_solid)
        .collect();
    assert_eq!(
        (solid, items(frame.characters)[0].is_hidden),
        (vec![false, true], true)
    );

    let [bar, table, clock] = items(frame.widgets) else {
        panic!("{frame:?}")
    };
    assert_eq!(
        (bar.kind, bar.anchor, bar.value, bar.max, bar.color),
        (
            WidgetKind::Bar,
            ScreenAnchor::BottomLeft,
            3.0,
            8.0,
            0x102030
        )
    );
    assert_eq!(text(bar.text), "Größe");
    let cells: Vec<_> = items(table.headings)
        .iter()
        .chain(items(table.cells))
        .map(|cell| text(*cell))
        .collect();
    assert_eq!(
        (table.columns, cells.join(" ").as_str()),
        (2, "who points Ada 12 Bo 0.5")
    );
    assert!((clock.value + frame.server_time - 5000.0).abs() < 100.0 && clock.value < 5000.0);

    let (hum, state) = (items(frame.loops)[0], items(frame.world_state)[0]);
    assert_eq!(
        (text(hum.file.resource), text(hum.file.path), hum.volume),
        ("yard".into(), "stream/hum.wav".into(), 0.5)
    );
    assert_eq!(
        [text(state.key), text(state.json)],
        ["round", r#"{"number":2}"#]
    );

    let light = |frame: &Frame| {
        *items(frame.items)
            .iter()
            .find(|item| text(item.json).contains("light"))
            .unwrap()
    };
    let revision = light(&frame).revision;
    assert!(text(light(&frame).json).contains(r#""radius":12"#));
    assert_eq!(light(&client.update()).revision, revision);
    ok(client.emit(c"dim", c"null"));
    let frame = client.until("the light changes", |frame| {
        light(frame).revision != revision
    });
    assert!(text(light(&frame).json).contains(r#""radius":4"#));

    ok(client.emit(c"now", c"null"));
    let sound = items(
        client
            .until("the sound", |frame| frame.sounds.count > 0)
            .sounds,
    )[0];
    assert_eq!(
        (
            text(sound.name).as_str(),
            sound.file.path.length,
            sound.has_position
        ),
        ("crack", 0, true)
    );
    assert_near(sound.position, [1.0, 2.0, 3.0]);
    ok(client.emit(c"now", c"null"));
    assert_eq!(
        text(
            items(
                client
                    .until("the burst", |frame| frame.effects.count > 0)
                    .effects
            )[0]
            .name
        ),
        "dust"
    );
}

#[test]
fn a_file_is_listed_found_and_read_in_pieces_even_after_its_client_has_gone() {
    let model = whipcord_retarget::figure::Figure::default().glb();
    let served = serve("", "", &[("resources/yard/stream/camp/Tent.glb", &model)]);
    let client = CClient::join(&served, Convention::Native);
    let (mut files, mut found, mut file) = (Array::default(), FilePath::default(), 0);
    ok(unsafe { whipcord_list_files(client.0, &mut files) });
    let listed = items(files)
        .iter()
        .find(|entry| text(entry.file.path) == "stream/camp/Tent.glb")
        .unwrap();
    assert_eq!(listed.size, model.len() as u64);
    assert_eq!(
        unsafe { whipcord_find_model(client.0, c"hut".as_ptr(), &mut found) },
        Status::NotFound
    );
    assert_eq!(
        unsafe { whipcord_open_file(client.0, c"yard".as_ptr(), c"server.js".as_ptr(), &mut file) },
        Status::NotFound
    );
    ok(unsafe { whipcord_find_model(client.0, c"tent".as_ptr(), &mut found) });
    ok(unsafe { whipcord_open_file(client.0, found.resource.bytes, found.path.bytes, &mut file) });
    drop(client);

    let (mut read, mut piece, mut count) = (Vec::<u8>::new(), [0; 1000], 1000);
    while count == piece.len() {
        ok(unsafe { whipcord_read_file(file, piece.as_mut_ptr(), piece.len(), &mut count) });
        read.extend(&piece[..count]);
    }
    assert_eq!(read, model);
    ok(whipcord_close_file(file));
}
