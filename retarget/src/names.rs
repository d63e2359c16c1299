//! Reduces a joint's name to a side and a part, whichever tool wrote it.

/// Words that tools put in front of every joint.
const PREFIXES: [&str; 15] = [
    "mixamorig",
    "def",
    "org",
    "bip",
    "j",
    "c",
    "b",
    "cc",
    "base",
    "valvebiped",
    "armature",
    "character",
    "bone",
    "jnt",
    "rig",
];
const SUFFIXES: [&str; 4] = ["jnt", "joint", "bone", "bind"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Right,
    Left,
    Middle,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Name {
    pub side: Side,
    /// In lower case with no separators, and numbers without leading zeros: `upperarm`, `spine1`.
    pub part: String,
}

impl Name {
    pub fn parse(name: &str) -> Self {
        let name = name.rsplit([':', '|']).next().unwrap_or(name);
        let mut words = words(name);
        let is_number = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
        let skipped = words
            .iter()
            .take_while(|word| PREFIXES.contains(&word.as_str()) || is_number(word))
            .count();
        words.drain(..skipped);
        words.pop_if(|word| SUFFIXES.contains(&word.as_str()));
        let side_word = words
            .iter()
            .position(|word| matches!(word.as_str(), "l" | "r" | "left" | "right"));
        let side_word = side_word.map(|index| words.remove(index));
        let part = words.concat();
        let part = part.strip_prefix("mixamorig").unwrap_or(&part);
        for (word, side) in [("right", Side::Right), ("left", Side::Left)] {
            if side_word.as_ref().is_some_and(|own| word.starts_with(own)) {
                return Self {
                    side,
                    part: part.into(),
                };
            } else if let Some(part) = part.strip_prefix(word).or_else(|| part.strip_suffix(word)) {
                return Self {
                    side,
                    part: part.into(),
                };
            }
        }
        Self {
            side: Side::Middle,
            part: part.into(),
        }
    }

    /// The part without the number at its end.
    pub fn stem(&self) -> &str {
        self.part.trim_end_matches(|c: char| c.is_ascii_digit())
    }
}

/// Splits a name at separators, before a capital that starts a word, and on both sides of numbers.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().take(128).collect();
    let mut words = vec![String::new()];
    for (index, &letter) in letters.iter().enumerate() {
        let before = letters[index.saturating_sub(1)];
        let leads_word = letters
            .get(index + 1)
            .is_some_and(|next| next.is_lowercase());
        let starts = letter.is_ascii_digit() != before.is_ascii_digit()
            || (letter.is_uppercase() && (before.is_lowercase() || leads_word));
        if starts || !letter.is_alphanumeric() {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            if word == "0" {
                word.clear();
            }
            word.extend(letter.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// `Hips_01` or `Hips.001` without its serial number, which some converters add to every node.
pub(crate) fn without_serial(name: &str) -> Option<&str> {
    let (name, serial) = name.rsplit_once(['_', '.'])?;
    (!serial.is_empty() && serial.bytes().all(|byte| byte.is_ascii_digit())).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_joint_is_one_name() {
        let spellings = [
            "LeftUpperArm",
            "leftUpperArm",
            "LEFTUPPERARM",
            "mixamorig:LeftUpperArm",
            "mixamorig1_LeftUpperArm",
            "mixamorigLeftUpperArm",
            "DEF-upper_arm.L",
            "upperarm_l",
            "Bip01 L UpperArm",
            "Bip001_L_UpperArm",
            "J_Bip_L_UpperArm",
            "CC_Base_L_Upperarm",
            "lUpperArm",
            "LUpperArm",
            "UpperArmL",
            "Rig|upper.arm.left",
        ];
        for spelling in spellings {
            assert_eq!(
                Name::parse(spelling),
                Name {
                    side: Side::Left,
                    part: "upperarm".into()
                },
                "{spelling}"
            );
        }
        for spelling in ["spine_01", "DEF-spine.001", "Spine1", "Bip01 Spine1"] {
            assert_eq!(
                Name::parse(spelling),
                Name {
                    side: Side::Middle,
                    part: "spine1".into()
                },
                "{spelling}"
            );
        }
    }
}
