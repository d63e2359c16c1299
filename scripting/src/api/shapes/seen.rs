//! What a test's client shows. The fields are those of `whipcord join --json`.

use super::Shape;
use super::Type::Other;

fn of(
    name: &'static str,
    doc: &'static str,
    fields: &[(&'static str, &'static str, &'static str)],
) -> Shape {
    fields
        .iter()
        .fold(Shape::new(name, doc), |shape, &(name, kind, doc)| {
            shape.required(name, Other(kind), doc)
        })
}

pub(super) fn shapes() -> Vec<Shape> {
    let (time, players, props) = (
        ("serverTime", "number", "In seconds."),
        (
            "players",
            "SeenPlayer[]",
            "By rising id, its own among them.",
        ),
        ("props", "SeenProp[]", "By rising id."),
    );
    vec![
        of(
            "SeenPlayer",
            "A player as a client shows them. Points are `[x, y, z]` in the world.",
            &[
                ("id", "number", ""),
                ("nickname", "string", ""),
                ("position", "number[]", ""),
                ("heading", "number", "In degrees."),
                ("physicalProp", "Required<PhysicalProp> | null", ""),
                (
                    "animation",
                    "{ name: string, time: number } | null",
                    "With the time within its loop.",
                ),
                ("pose", "{ time: number } | null", "Of `setPoseAnimation`."),
                (
                    "layers",
                    "{ name: string, time: number, weight: number }[]",
                    "",
                ),
                ("joints", "Record<string, number[]>", "Every joint's place."),
                (
                    "lash",
                    "number[][] | null",
                    "From the start of the rope or lash.",
                ),
                (
                    "state",
                    "Record<string, any>",
                    "What this client may see of `player.state`.",
                ),
            ],
        ),
        of(
            "SeenProp",
            "A prop as a client shows it, in the world.",
            &[
                ("id", "number", ""),
                ("model", "string", ""),
                ("position", "number[]", ""),
                ("rotation", "number[]", "As x, y, z, w."),
                ("scale", "number[]", ""),
                ("physics", "PropPhysics", ""),
                ("attachedTo", "number | null", "A player's id."),
                ("joint", "string | null", ""),
            ],
        ),
        of(
            "Frame",
            "What a client shows at one moment.",
            &[
                time,
                players,
                props,
                (
                    "effects",
                    "{ kind: string, name: string, player: number, position: number[] }[]",
                    "Those that fired since the frame before.",
                ),
            ],
        ),
        of(
            "View",
            "What a client shows, and what it has been sent since it joined.",
            &[
                time,
                players,
                props,
                ("chat", "string[]", "Each line as `author: text`."),
                (
                    "events",
                    "{ name: string, payload: any }[]",
                    "From `player.emit` and `Events.broadcast`.",
                ),
                ("notifications", "string[]", "From its client scripts."),
                (
                    "camera",
                    "{ distance: number, height: number } | null",
                    "As its client scripts have set it.",
                ),
                ("closed", "string | null", "Why its connection ended."),
            ],
        ),
    ]
}
