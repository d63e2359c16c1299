use whipcord_studio_edits::lash::{Design, Lash, Method};
use whipcord_studio_edits::{Edit, Error, Offset, Remove, Retime, Scale, Shift, Trim};

use crate::support::{refusal, strike, whip};

#[test]
fn options_that_are_built_in_rust_are_held_to_their_ranges() {
    let mut design = Design::default();
    design.roll_power = 0.0;
    let mut no_frames = Lash::new(Method::Designed(Design::default()), whip());
    no_frames.rate = 0.0;
    let cases: [(&dyn Edit, &str); 7] = [
        (&Scale::new(101.0), "by"),
        (&Offset::new(["Head"], [0.0, 721.0, 0.0]), "by[1]"),
        (&Remove::new([""; 0]), "joints"),
        (&Retime::by_speed(0.0), "speed"),
        (&Trim::new(-1.0, 1.0), "from"),
        (&Lash::new(Method::Designed(design), whip()), "rollPower"),
        (&no_frames, "rate"),
    ];
    for (edit, option) in cases {
        let error = refusal(edit, &strike());
        assert!(
            matches!(&error, Error::Usage(text) if text.starts_with(option)),
            "{option}: {error}"
        );
    }
}

#[test]
fn numbers_that_are_not_finite_are_refused() {
    let expected = Error::Usage("every number must be finite".into());
    assert_eq!(refusal(&Shift::new(f64::NAN), &strike()), expected);
    assert_eq!(refusal(&Trim::new(0.0, f64::INFINITY), &strike()), expected);
}

#[test]
fn an_edit_never_returns_an_invalid_animation() {
    // 160° times 5 is over the limit of 720°.
    let error = refusal(&Scale::new(5.0), &strike());
    assert!(
        error
            .to_string()
            .starts_with("the result would not be a valid animation"),
        "{error}"
    );
}
