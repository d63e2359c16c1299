//! Who sees a prop.

use crate::stage::{Language, Props, Stage};

#[test]
fn a_prop_is_shown_only_to_some_or_hidden_from_some() {
    for (language, making) in Language::BOTH.into_iter().flat_map(|language| {
        [
            "Prop.spawn('box', Vector3.zero())",
            "named('a').attachProp(HAT)",
        ]
        .map(|making| (language, making))
    }) {
        let mut stage = Stage::new();
        let (a, b) = (stage.enter("a"), stage.enter("b"));
        let list = |names: &str| {
            if language == Language::Js {
                format!("[{names}]")
            } else {
                format!("{{ {names} }}")
            }
        };
        stage.run(
            language,
            &format!(
                "box = {}; box.showOnlyTo({})",
                making.replace(
                    "HAT",
                    language.pick("{ model: 'hat' }", "{ model = 'hat' }")
                ),
                list("named('a')")
            ),
        );
        let c = stage.enter("c");
        let calls = [
            (format!("hideFrom({})", list("")), [1, 0, 0]),
            (
                format!("showOnlyTo({})", list("named('b'), named('c')")),
                [0, 1, 1],
            ),
            (format!("hideFrom({})", list("named('b')")), [0, 0, 1]),
            ("showOnlyTo(null)".into(), [1, 0, 1]),
            ("hideFrom(null)".into(), [1, 1, 1]),
            (format!("showOnlyTo({})", list("")), [0, 0, 0]),
        ];
        for (call, seen) in calls {
            stage.run(language, &format!("box.{call}"));
            stage.advance(0.1);
            assert_eq!(
                [a, b, c].map(|client| stage.client(client).replica().prop_count()),
                seen,
                "{call}"
            );
        }
    }
}
