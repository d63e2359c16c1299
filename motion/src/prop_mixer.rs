//! Blends animations' prop keys into a held prop, by the rule that joints are blended by.

use crate::{Library, PhysicalProp, Playing, PropSetting};

/// `Wind` is the last setting.
const SETTINGS: usize = PropSetting::Wind as usize + 1;

/// What the sources so far want of one setting.
#[derive(Clone, Copy)]
struct Claim {
    setting: PropSetting,
    value: f64,
    taken: f64,
    largest_take: f64,
}

/// Lets each source in turn take up to its weight of what is left of each setting. The prop keeps the remainder.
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
                largest_take: 0.0,
            });
            let take = weight.min(1.0 - claim.taken);
            claim.taken += take;
            if !setting.is_discrete() {
                claim.value = blend(claim.value, value, take / claim.taken);
            } else if take > claim.largest_take {
                (claim.value, claim.largest_take) = (value, take);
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

/// Exact between equal values, and at a share that only rounding keeps from 1: a `shape` a hair under 1 would hand
/// the lash to physics.
fn blend(from: f64, to: f64, share: f64) -> f64 {
    if share > 1.0 - 1e-12 {
        to
    } else {
        from + (to - from) * share
    }
}
