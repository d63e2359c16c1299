//! Blends the animations' prop keys into a held prop's settings, with the same weighting as for
//! joints.

use crate::{Library, PhysicalProp, Playing, PropSetting};

/// `Wind` is the last setting.
const SETTINGS: usize = PropSetting::Wind as usize + 1;

/// The blended value of one setting, over the sources so far.
#[derive(Clone, Copy)]
struct Claim {
    setting: PropSetting,
    value: f64,
    taken: f64,
    largest_granted: f64,
}

/// Blends the sources in order. For each setting, a source gets its weight or the weight that is
/// still free, whichever is less. The prop's own value gets the remaining weight.
pub(crate) fn key_prop<'a>(
    prop: &mut PhysicalProp,
    sources: impl Iterator<Item = (&'a Playing, f64)>,
    library: &Library,
    now: f64,
) {
    let mut claims: [Option<Claim>; SETTINGS] = [None; SETTINGS];
    for (playing, weight) in sources.filter(|&(_, weight)| weight > 0.0) {
        let Some(moment) = playing.moment(library, now) else {
            continue;
        };
        let clip = moment.mix.heaviest();
        for (setting, value) in clip.prop_settings(moment.time_in(clip)) {
            let claim = claims[setting as usize].get_or_insert(Claim {
                setting,
                value,
                taken: 0.0,
                largest_granted: 0.0,
            });
            let granted = weight.min(1.0 - claim.taken);
            claim.taken += granted;
            if !setting.is_discrete() {
                claim.value = blend(claim.value, value, granted / claim.taken);
            } else if granted > claim.largest_granted {
                (claim.value, claim.largest_granted) = (value, granted);
            }
        }
    }
    for &Claim {
        setting,
        value,
        taken,
        ..
    } in claims.iter().flatten()
    {
        let share = if setting.is_discrete() {
            taken.round()
        } else {
            taken
        };
        prop.set(setting, blend(prop.get(setting), value, share));
    }
}

/// Interpolates linearly. The result is exact when the values are equal or when `share` is within
/// rounding of 1. This matters because a `shape` just under 1 would hand the lash over to physics.
fn blend(from: f64, to: f64, share: f64) -> f64 {
    if share > 1.0 - 1e-12 {
        to
    } else {
        from + (to - from) * share
    }
}
