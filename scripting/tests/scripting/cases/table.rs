//! The cases. In a template, `#` stands for the value that is tried.

use super::Case;

#[derive(Default)]
struct Table(Vec<Case>);

impl Table {
    fn add(&mut self, template: &str, values: &[impl ToString], throws: Option<&'static str>) {
        let case = |value: String| Case {
            source: template.replace('#', &value),
            throws,
        };
        self.0
            .extend(values.iter().map(ToString::to_string).map(case));
    }

    fn accepts(&mut self, template: &str, values: &[impl ToString]) {
        self.add(template, values, None);
    }

    fn wrong_type(&mut self, template: &str, values: &[impl ToString]) {
        self.add(template, values, Some("TypeError"));
    }

    fn out_of_range(&mut self, template: &str, values: &[impl ToString]) {
        self.add(template, values, Some("RangeError"));
    }

    fn number(&mut self, template: &str, min: impl Into<f64>, max: impl Into<f64>) {
        let (min, max) = (min.into(), max.into());
        self.accepts(template, &[min, max]);
        self.out_of_range(template, &[min - 1e-6, max + 1e-6]);
        self.out_of_range(template, &["NaN", "Infinity", "-Infinity"]);
        self.wrong_type(template, &["'1'", "true", "[1]"]);
    }

    fn whole(&mut self, template: &str, min: u32, max: u32) {
        self.number(template, min, max);
        self.out_of_range(
            template,
            &[
                f64::from(min) - 1.0,
                f64::from(min) + 0.5,
                f64::from(max) + 1.0,
            ],
        );
    }

    /// `#` is how many.
    fn count(&mut self, template: &str, min: usize, max: usize) {
        self.accepts(template, &[min, max]);
        self.out_of_range(
            template,
            &min.checked_sub(1)
                .into_iter()
                .chain([max + 1])
                .collect::<Vec<_>>(),
        );
    }

    fn word(&mut self, template: &str, words: &[&str]) {
        self.accepts(
            template,
            &words
                .iter()
                .map(|word| format!("'{word}'"))
                .collect::<Vec<_>>(),
        );
        self.wrong_type(
            template,
            &[
                "'other'",
                "''",
                "1",
                &format!("'{}'", words[0].to_uppercase()),
            ],
        );
    }

    fn boolean(&mut self, template: &str) {
        self.accepts(template, &[true, false]);
        self.wrong_type(template, &["1", "'true'"]);
    }

    fn name(&mut self, template: &str) {
        self.accepts(template, &["'a'", "'Az_09'", "text(48)"]);
        self.wrong_type(template, &["text(49)", "'a b'", "'a.b'", "'é'", "1"]);
    }

    /// Text of up to so many bytes.
    fn text(&mut self, template: &str, most: usize) {
        self.accepts(template, &["'a'".into(), format!("text({most})")]);
        self.out_of_range(
            template,
            &[
                format!("text({})", most + 1),
                format!("'{}'", "é".repeat(most / 2 + 1)),
            ],
        );
        self.wrong_type(template, &["1", "true"]);
    }

    /// `#` is a field of an object that is valid without it.
    fn optional(&mut self, template: &str, names: &[&str]) {
        for name in names {
            self.accepts(template, &[format!("{name}: undefined")]);
            self.wrong_type(template, &[format!("{name}: null")]);
        }
        self.wrong_type(template, &["unheardOf: 1"]);
    }

    fn clearable(&mut self, template: &str) {
        self.accepts(template, &["null"]);
        self.wrong_type(&template.replace(", #)", "#)"), &[""]);
        self.wrong_type(template, &["false", "0", "'none'"]);
    }

    fn position(&mut self, template: &str) {
        for axes in [
            "{ x: #, y: 0, z: 0 }",
            "{ x: 0, y: #, z: 0 }",
            "{ x: 0, y: 0, z: # }",
        ] {
            self.number(&template.replace('#', axes), -100_000, 100_000);
        }
        self.accepts(template, &["new Vector3(1, 2, 3)"]);
        self.wrong_type(
            template,
            &[
                "{ x: 0, y: 0 }",
                "{ x: 0, y: 0, z: 0, q: 0 }",
                "[0, 0, 0]",
                "1",
                "new Vector2()",
            ],
        );
    }

    fn orientation(&mut self, template: &str) {
        self.accepts(
            template,
            &["{}", "{ z: 90 }", "{ x: 1e300 }", "Quaternion.identity()"],
        );
        self.out_of_range(template, &["{ z: NaN }", "new Quaternion(0, 0, 0, 0)"]);
        self.wrong_type(
            template,
            &["90", "{ yaw: 90 }", "{ z: null }", "[0, 0, 90]"],
        );
    }

    fn scale(&mut self, template: &str) {
        self.number(template, 0.01, 100);
        self.number(&template.replace('#', "{ x: 1, y: #, z: 1 }"), 0.01, 100);
    }

    fn model(&mut self, template: &str) {
        self.text(template, 256);
        self.accepts(template, &["'Objects/Barrel.cgf'"]);
        self.wrong_type(
            template,
            &["''", "'/barrel'", "'../barrel'", "'c:/barrel'", "null"],
        );
    }

    fn json(&mut self, template: &str, most_bytes: usize) {
        // A string's quotes count.
        self.accepts(
            template,
            &[
                &format!("text({})", most_bytes - 2),
                "null",
                "{ a: [1, 'b', true] }",
                "nested(64)",
            ],
        );
        self.out_of_range(
            template,
            &[
                &format!("text({})", most_bytes - 1),
                "NaN",
                "{ a: Infinity }",
            ],
        );
        self.wrong_type(
            template,
            &["noop", "{ who: player }", "cyclic()", "nested(65)"],
        );
    }
}

const GRIP: [(&str, f64, f64); 2] = [("pitch", 0.0, 180.0), ("twist", -180.0, 180.0)];
const PHYSICS: [(&str, f64, f64); 12] = [
    ("gravity", 0.0, 30.0),
    ("damping", 0.0, 5.0),
    ("mass", 0.05, 10.0),
    ("air", 0.0, 2.0),
    ("bend", 0.0, 90.0),
    ("stiffness", 0.0, 500.0),
    ("shape", 0.0, 1.0),
    ("curl", -540.0, 540.0),
    ("sway", -540.0, 540.0),
    ("friction", 0.0, 2.0),
    ("thickness", 0.005, 0.2),
    ("wind", 0.0, 20.0),
];

fn within(outer: &str) -> impl Fn(&str) -> String + use<> {
    let outer = outer.to_owned();
    move |inner| outer.replace('#', inner)
}

pub fn cases() -> Vec<Case> {
    let mut table = Table::default();
    for add in [
        physical_props,
        animations,
        playing,
        layers,
        world_props,
        players,
        messages,
        timers,
        sizes,
    ] {
        add(&mut table);
    }
    table.0
}

fn physical_props(t: &mut Table) {
    let prop = within("player.setPhysicalProp({ kind: 'whip', # })");
    t.clearable("player.setPhysicalProp(#)");
    t.wrong_type(
        "player.setPhysicalProp(#)",
        &["{}", "{ length: 1 }", "{ kind: null }", "['rope']"],
    );
    t.word(
        "player.setPhysicalProp({ kind: # })",
        &["rope", "whip", "chain"],
    );
    t.optional(
        &prop("#"),
        &["segments", "length", "hand", "grip", "physics"],
    );
    t.optional(&prop("grip: { # }"), &["pitch"]);
    t.optional(&prop("physics: { # }"), &["gravity"]);
    t.whole(&prop("segments: #"), 2, 64);
    t.number(&prop("length: #"), 0.2, 20);
    t.word(&prop("hand: #"), &["RightHand", "LeftHand"]);
    t.whole(&prop("physics: { collide: # }"), 0, 2);
    for (group, settings) in [("grip", &GRIP[..]), ("physics", &PHYSICS)] {
        for &(name, min, max) in settings {
            t.number(&prop(&format!("{group}: {{ {name}: # }}")), min, max);
        }
    }
}

fn animations(t: &mut Table) {
    t.clearable("player.setPoseAnimation(#)");
    t.count("player.setPoseAnimation({ keys: keys(#) })", 1, 32);
    t.count("Animations.define('a', { keys: keys(#) })", 1, 64);
    t.count(
        "Animations.define('a', { keys: keys(1), lashTrack: { rate: 1, length: 1, frames: times(#, [0, 0, 0, 0]) } })",
        1,
        600,
    );
    t.name("Animations.define(#, { keys: keys(1) })");
    t.name("Animations.undefine(#)");
    t.wrong_type(
        "Animations.define(#)",
        &["", "'a'", "'a', null", "'', { keys: keys(1) }"],
    );
    // The key's time, the rate and the length take 2 bytes each, 248 frames 1984, and this one 10
    // or 11.
    let sized = "player.setPoseAnimation({ keys: [{ time: 0, pose: {}, lash: [[0, 0, #]] }], lashTrack: { rate: 1, length: 1, frames: times(248, [0, 0, 0, 0]) } })";
    t.accepts(sized, &["0.125", "0.12549", "10.25"]);
    t.out_of_range(sized, &["-0.125", "10.125"]);
    for call in ["player.setPoseAnimation(#)", "Animations.define('a', #)"] {
        t.wrong_type(
            call,
            &[
                "{}",
                "{ keys: 1 }",
                "{ keys: [1] }",
                "{ keys: [{ time: 0 }] }",
                "{ keys: [{ pose: {} }] }",
            ],
        );
        let second_key = call.replace(
            '#',
            "{ keys: [{ time: 0, pose: {} }, { time: #, pose: {} }] }",
        );
        t.accepts(&second_key, &[0.001, 60.0]);
        t.out_of_range(&second_key, &[0.0, -1.0, 60.001]);
        t.out_of_range(call, &["{ keys: [{ time: 0.001, pose: {} }] }"]);
        pose(
            t,
            within(&call.replace('#', "{ keys: [{ time: 0, pose: # }] }")),
        );
        key(
            t,
            within(&call.replace('#', "{ keys: [{ time: 0, pose: {}, # }] }")),
        );
        let animation = within(&call.replace('#', "{ keys: keys(2), # }"));
        t.optional(&animation("#"), &["blend", "loop", "events", "lashTrack"]);
        t.word(&animation("blend: #"), &["spline", "smooth", "linear"]);
        t.boolean(&animation("loop: #"));
        t.count(
            &animation("events: times(#, { time: 0, kind: 'sound', name: 'a' })"),
            0,
            32,
        );
        event(t, within(&animation("events: [{ # }]")));
        lash_track(t, within(&animation("lashTrack: { # }")));
    }
}

fn pose(t: &mut Table, pose: impl Fn(&str) -> String) {
    t.count(&pose("joints(#)"), 0, 32);
    t.number(&pose("{ Head: [0, #, 0] }"), -720, 720);
    t.wrong_type(
        &pose("{ Head: # }"),
        &["[0, 0]", "[0, 0, 0, 0]", "origin", "0", "null"],
    );
    t.accepts(&pose("{ #: [0, 0, 0] }"), &["Tail".into(), "a".repeat(48)]);
    t.wrong_type(&pose("{ #: [0, 0, 0] }"), &["a".repeat(49)]);
}

fn key(t: &mut Table, key: impl Fn(&str) -> String) {
    t.optional(&key("#"), &["lift", "prop", "lash", "mesh"]);
    t.number(&key("lift: #"), -2, 2);
    t.optional(&key("prop: { # }"), &["hand", "pitch"]);
    t.wrong_type(
        &key("prop: { # }"),
        &["length: 1", "segments: 4", "kind: 'rope'"],
    );
    t.word(&key("prop: { hand: # }"), &["RightHand", "LeftHand"]);
    t.whole(&key("prop: { collide: # }"), 0, 2);
    for (name, min, max) in GRIP.into_iter().chain(PHYSICS) {
        t.number(&key(&format!("prop: {{ {name}: # }}")), min, max);
    }
    t.count(&key("lash: times(#, [1, 0, 0])"), 1, 32);
    t.number(&key("lash: [[0, 0, #]]"), -20, 20);
    t.wrong_type(&key("lash: [#]"), &["[0, 0]", "[0, 0, 0, 0]", "1"]);
    t.accepts(&key("mesh: #"), &["{ at: [0, 0, 1], turn: [0, 90, 0] }"]);
    t.wrong_type(
        &key("mesh: #"),
        &["{ at: [0, 0], turn: [0, 0, 0] }", "{ at: [0, 0, 0] }"],
    );
}

fn event(t: &mut Table, event: impl Fn(&str) -> String) {
    let sound = within(&event("time: 0, kind: 'sound', name: 'a', #"));
    t.optional(&sound("#"), &["joint", "scale"]);
    t.number(&sound("scale: #"), 0.01, 100);
    t.name(&sound("joint: #"));
    t.number(&event("time: #, kind: 'sound', name: 'a'"), 0, 60);
    t.word(
        &event("time: 0, kind: #, name: 'a.b.c'"),
        &["effect", "sound"],
    );
    t.wrong_type(
        &event("#"),
        &[
            "kind: 'sound', name: 'a'",
            "time: 0, name: 'a'",
            "time: 0, kind: 'sound'",
        ],
    );
    let effect = event("time: 0, kind: 'effect', name: #");
    t.accepts(&effect, &["'Library.group.name'", "'a.b.c.d'"]);
    t.out_of_range(&effect, &["'a'", "'a.b'", "'a..c'", "'a.b.'", "''"]);
    t.wrong_type(&effect, &["1"]);
}

fn lash_track(t: &mut Table, track: impl Fn(&str) -> String) {
    let frames = within(&track("rate: 30, length: 1, frames: #"));
    t.number(&track("rate: #, length: 1, frames: [[0, 0, 0, 0]]"), 1, 60);
    t.number(
        &track("rate: 30, length: #, frames: [[0, 0, 0, 0]]"),
        0.1,
        6,
    );
    t.number(&frames("[[0, #, 0, 0]]"), -360, 360);
    t.accepts(&frames("[times(#, 0)]"), &[4, 32]);
    t.out_of_range(&frames("[times(#, 0)]"), &[2, 5, 31, 34]);
    t.out_of_range(&frames("#"), &["[]", "[times(4, 0), times(6, 0)]"]);
    t.word(&frames("[[0, 0, 0, 0]], space: #"), &["handle", "body"]);
    t.optional(&frames("[[0, 0, 0, 0]], #"), &["space"]);
    t.wrong_type(
        &track("#"),
        &["rate: 30, length: 1", "length: 1, frames: [[0, 0, 0, 0]]"],
    );
}

fn playing(t: &mut Table) {
    let play = within("player.playAnimation('wave', { # })");
    t.name("player.playAnimation(#)");
    t.wrong_type(
        "player.playAnimation(#)",
        &["", "null", "''", "'wave', 1", "'wave', { clip: 'bow' }"],
    );
    t.optional(
        &play("#"),
        &[
            "loop",
            "time",
            "speed",
            "lockMovement",
            "lockRotation",
            "upperBody",
            "clip",
        ],
    );
    t.optional(&play("#"), &["tags", "gravity", "props", "hold", "fade"]);
    for flag in [
        "loop",
        "lockMovement",
        "lockRotation",
        "upperBody",
        "gravity",
        "hold",
    ] {
        t.boolean(&play(&format!("{flag}: #")));
    }
    t.number(&play("time: #"), 0, 1e9);
    t.number(&play("speed: #"), 0, 10);
    t.number(&play("fade: #"), 0, 10);
    t.wrong_type(&play("#"), &["upperBody: true, lockMovement: true"]);
    t.optional(&play("lockRotation: { # }"), &["yaw", "up", "down"]);
    t.number(&play("lockRotation: { yaw: # }"), 1, 180);
    t.number(&play("lockRotation: { up: # }"), 0, 89);
    t.number(&play("lockRotation: { down: # }"), 0, 89);
    t.text(&play("tags: #"), 256);
    t.text("player.playAnimation('', { clip: # })", 256);
    t.count(&play("props: times(#, { model: 'cup' })"), 1, 2);
    t.number("player.setAnimationSpeed(#)", 0, 10);
    t.clearable("player.setAnimationProps(#)");
    t.out_of_range("player.setAnimationProps(times(#, { model: 'cup' }))", &[3]);
    for call in [
        &play("props: [{ # }]"),
        "player.setAnimationProps([{ # }])",
        "player.attachProp({ # })",
    ] {
        t.model(&call.replace('#', "model: #"));
        let carried = within(&call.replace('#', "model: 'cup', #"));
        t.optional(
            &carried("#"),
            &[
                "hand", "joint", "position", "rotation", "scale", "attach", "lit",
            ],
        );
        t.word(&carried("attach: #"), &["bone"]);
        t.boolean(&carried("lit: #"));
        t.word(&carried("hand: #"), &["left", "right"]);
        t.accepts(&carried("joint: #"), &["'Head'", "'Bip01 R Hand'"]);
        t.wrong_type(&carried("joint: #"), &["'a b'", "'Bip01 '", "1"]);
        t.out_of_range(&carried("joint: #"), &["'Tail'"]);
        t.number(&carried("position: { x: 3, y: #, z: 0 }"), -4, 4);
        t.orientation(&carried("rotation: #"));
        t.scale(&carried("scale: #"));
    }
    t.accepts("player.detachProp(#)", &["prop", "12345"]);
    t.wrong_type("player.detachProp(#)", &["", "layer", "'1'"]);
}

fn layers(t: &mut Table) {
    let layer = within("player.playLayer('wave', { # }).stop()");
    t.name("player.playLayer(#)");
    t.optional(
        &layer("#"),
        &[
            "priority", "weight", "mode", "joints", "loop", "time", "speed", "fade", "syncWith",
        ],
    );
    t.whole(&layer("priority: #"), 0, 10);
    t.number(&layer("weight: #"), 0, 100);
    t.number(&layer("time: #"), 0, 1e9);
    t.number(&layer("speed: #"), -10, 10);
    t.number(&layer("fade: #"), 0, 10);
    t.word(&layer("mode: #"), &["override", "additive"]);
    t.boolean(&layer("loop: #"));
    t.count(&layer("joints: times(#, 'Head')"), 1, 32);
    t.name(&layer("joints: [#]"));
    t.accepts(&layer("syncWith: #"), &["layer"]);
    t.wrong_type(&layer("syncWith: #"), &["player", "1"]);
    t.number("layer.fadeTo(#, 100)", 0, 100);
    t.number("layer.fadeTo(50, #)", 0, 3_600_000);
    t.word(
        "layer.fadeTo(50, 100, #)",
        &["linear", "easeIn", "easeOut", "easeInOut", "step"],
    );
    t.number("layer.play(#)", 0, 1e9);
    t.number("layer.setSpeed(#)", -10, 10);
    t.number("layer.setBlend(#)", -1e6, 1e6);
    t.number("layer.setBlend(0, #)", -1e6, 1e6);
    t.number("layer.stop(#)", 0, 10);
    t.wrong_type("layer.#", &["fadeTo(50)", "setSpeed()", "setBlend()"]);
    t.name("Animations.defineBlend(#, members(2))");
    t.count("Animations.defineBlend('mix', members(#))", 1, 16);
    let member = within("Animations.defineBlend('mix', [{ animation: 'wave', at: [7] }, { # }])");
    t.number(&member("animation: 'wave', at: [#]"), -1e6, 1e6);
    t.out_of_range(
        &member("animation: 'wave', at: #"),
        &["[]", "[7]", "[0, 0]", "[0, 0, 0]"],
    );
    t.out_of_range(&member("#"), &["animation: 'missing', at: [1]"]);
    t.wrong_type(
        &member("#"),
        &["animation: 'wave'", "at: [1]", "animation: 'wave', at: 1"],
    );
    for call in [
        "player.lookAt(#)",
        "player.aimAt(#)",
        "player.reach('LeftHand', #)",
    ] {
        t.clearable(call);
        t.position(call);
        t.accepts(call, &["player", "prop"]);
        t.wrong_type(call, &["layer"]);
    }
    t.word(
        "player.reach(#, origin)",
        &["RightHand", "LeftHand", "right", "left"],
    );
    t.name("player.jointPosition(#)");
    t.name("player.jointRotation(#)");
}

fn world_props(t: &mut Table) {
    t.model("Prop.spawn(#, origin)");
    t.wrong_type("Prop.spawn(#)", &["", "'barrel'", "'barrel', null"]);
    for call in ["Prop.spawn('barrel', #)", "prop.setPose(#)"] {
        t.position(call);
        t.orientation(&call.replace('#', "origin, #"));
        t.scale(&call.replace('#', "origin, {}, #"));
    }
    t.position("assign(prop, 'position', #)");
    t.orientation("assign(prop, 'rotation', #)");
    t.scale("assign(prop, 'scale', #)");
    t.word(
        "Prop.spawn('barrel', origin, {}, 1, #)",
        &["static", "rigid", "none"],
    );
    t.word("assign(prop, 'physics', #)", &["static", "rigid", "none"]);
    t.boolean("assign(prop, 'visible', #)");
    t.wrong_type("assign(prop, #, 1)", &["'id'", "'model'", "'dimension'"]);
    t.whole(
        "Prop.spawn('barrel', origin, {}, 1, 'none', #)",
        0,
        u32::MAX,
    );
    t.whole("Prop.destroyAll(#)", 0, u32::MAX);
    for call in [
        "prop.glideTo(#)",
        "prop.followPath([{ ms: 1, position: # }])",
    ] {
        t.position(call);
    }
    t.orientation("prop.glideTo(origin, #)");
    for call in [
        "prop.glideTo(origin, {}, { ms: 1, FIELD })",
        "prop.followPath([{ position: origin, ms: 1, FIELD }])",
    ] {
        t.number(&call.replace("ms: 1, FIELD", "ms: #"), 0, 10_000);
        t.number(&call.replace("FIELD", "arc: #"), 0, 5);
        t.wrong_type(&call.replace("FIELD", "#: 1"), &["time"]);
    }
    for call in [
        "prop.glideTo(origin, {}, { ease: # })",
        "prop.followPath([{ ms: 1, position: origin }], { ease: # })",
    ] {
        t.word(call, &["smooth", "linear"]);
    }
    t.count(
        "prop.followPath(times(#, { ms: 1, position: origin }))",
        1,
        32,
    );
    t.wrong_type("prop.followPath([{ # }])", &["ms: 1", "position: origin"]);
    t.number("prop.launch({ x: 0, y: #, z: 0 }, { ms: 1 })", -1000, 1000);
    t.number("prop.launch(origin, { ms: # })", 0, 10_000);
    t.number("prop.launch(origin, { ms: 10000, gravity: # })", 0, 100);
    t.optional("prop.launch(origin, { # })", &["ms", "gravity", "spin"]);
    for call in [
        "prop.launch(origin, #)",
        "prop.followPath([{ ms: 10000, position: origin }], #)",
    ] {
        t.number(
            &call.replace('#', "{ spin: { x: 0, y: 0, z: # } }"),
            -100,
            100,
        );
    }
    t.out_of_range(
        "Prop.spawn('a', { x: 99500, y: 0, z: 0 }).launch(#)",
        &["{ x: 501, y: 0, z: 0 }"],
    );
    t.wrong_type("player.attachProp({ model: 'cup' }).launch(#)", &["origin"]);
    for call in [
        "prop.showOnlyTo(#)",
        "prop.hideFrom(#)",
        "player.showOnlyTo(#)",
    ] {
        t.accepts(call, &["null", "[]", "[player]", "player"]);
        t.wrong_type(call, &["", "'everyone'", "['a']"]);
    }
}

fn players(t: &mut Table) {
    for call in [
        "player.teleport(#)",
        "player.spawn(#)",
        "assign(player, 'position', #)",
    ] {
        t.position(call);
    }
    t.orientation("player.spawn(origin, #)");
    t.orientation("assign(player, 'rotation', #)");
    t.whole("player.setDimension(#)", 0, u32::MAX);
    t.whole("assign(player, 'dimension', #)", 0, u32::MAX);
    t.wrong_type(
        "player.#",
        &["teleport()", "spawn()", "setDimension()", "kick(1)"],
    );
    t.out_of_range("player.kick(#)", &["text(1025)"]);
    t.wrong_type(
        "assign(player, #, 1)",
        &["'id'", "'nickname'", "'velocity'", "'physicalProp'"],
    );
    t.number("Player.inRadius(origin, #)", 0, 1e9);
    t.number("Player.nearest(origin, { radius: # })", 0, 1e9);
    t.out_of_range("new Player(#)", &["99999", "1.5"]);
    t.wrong_type("new Player(#)", &["", "'1'"]);
    for call in ["Player.inRadius(#, 1, {})", "Player.nearest(#, {})"] {
        t.position(call);
        let options = within(&call.replace('#', "origin").replace("{}", "{ # }"));
        t.optional(&options("#"), &["dimension", "except"]);
        t.whole(&options("dimension: #"), 0, u32::MAX);
        t.accepts(&options("except: #"), &["player", "[player]", "[]", "1"]);
        t.wrong_type(&options("except: #"), &["prop", "'Anna'"]);
    }
    for call in ["Player.getById(#)", "Prop.getById(#)", "Player.find(#)"] {
        t.accepts(call, &[0, -1, 99_999]);
        t.out_of_range(call, &["1.5", "NaN"]);
        t.wrong_type(call, &["", "true"]);
    }
}

fn messages(t: &mut Table) {
    for call in ["Chat.sendToAll(#)", "Chat.sendToPlayer(player, #)"] {
        t.text(call, 2048);
        let options = within(&call.replace('#', "'hello', { # }"));
        t.optional(&options("#"), &["author", "color"]);
        t.text(&options("author: #"), 256);
        t.accepts(
            &options("color: #"),
            &["'#f80'", "'#ff8800'", "0xffffff", "Color.red()"],
        );
        t.wrong_type(&options("color: #"), &["'orange'", "true"]);
        t.out_of_range(&options("color: #"), &["-1", "0x1000000"]);
    }
    t.wrong_type("Chat.sendToPlayer(#, 'hello')", &["prop", "1", "null"]);
    t.boolean("Chat.setChatRelay(#)");
    t.text("player.state.set(#, 1)", 64);
    t.json("player.state.set('key', #)", 4096);
    t.word(
        "player.state.set('key', 1, { scope: # })",
        &["broadcast", "owner", "server"],
    );
    t.optional("player.state.set('key', 1, { # })", &["scope"]);
    t.wrong_type(
        "player.state.#",
        &[
            "set('key')",
            "get()",
            "onChange('key')",
            "onChange(1, noop)",
        ],
    );
    for call in ["player.emit(#)", "Events.broadcast(#)"] {
        t.text(call, 256);
        t.json(&call.replace('#', "'news', #"), 32_768);
    }
    t.wrong_type(
        "Events.#",
        &[
            "on('a')",
            "on(1, noop)",
            "on('', noop)",
            "once('a', 1)",
            "off('a')",
            "emit()",
        ],
    );
}

fn timers(t: &mut Table) {
    for call in [
        "clearTimeout(setTimeout(#))",
        "clearInterval(setInterval(#))",
    ] {
        let delay = call.replace('#', "noop, #");
        t.accepts(&delay, &[-1, 0, i32::MAX]);
        t.out_of_range(&delay, &["2147483648", "NaN", "Infinity", "-Infinity"]);
        t.wrong_type(call, &["", "'noop()'", "noop, 'soon'"]);
        t.accepts(&delay, &["'10'", "false"]);
    }
    t.accepts(
        "clearTimeout(#)",
        &["", "null", "123456", "-1", "false", "'x'", "{}"],
    );
    t.wrong_type("queueMicrotask(#)", &["", "1"]);
}

fn sizes(t: &mut Table) {
    let emit = "Events.emit('unheard', #)";
    t.accepts(
        emit,
        &[
            "nested(64)",
            "times(999, times(1000, 0))",
            "times(15, text(1048576))",
        ],
    );
    t.wrong_type(emit, &["nested(65)", "cyclic()"]);
    t.out_of_range(
        emit,
        &[
            "times(1001, times(1000, 0))",
            "times(17, text(1048576))",
            "doubled(60)",
        ],
    );
    t.wrong_type(
        "player.setPhysicalProp(#)",
        &["cyclic()", "{ kind: nested(1000) }"],
    );
}
