//! Keeps the values of secret settings out of logs and recordings.

use std::ops::Range;

use rmpv::Value;

use crate::Lookup;

/// Begins the path of a [`Lookup::Text`] that asks for an environment variable. No file's path can.
const MARK: &str = "\0secret ";

/// Texts to hide, each in every form in which a script is likely to pass it on.
#[derive(Debug, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// A shorter text is too likely to occur by chance, and is not hidden.
    pub const LEAST_BYTES: usize = 4;

    /// The lookup by which a host reads a secret. A recording has stars for its answer, so a replay
    /// gives scripts those.
    pub fn lookup(resource: &str, variable: &str) -> Lookup {
        Lookup::Text {
            resource: resource.into(),
            path: format!("{MARK}{variable}"),
        }
    }

    /// Whether this lookup asks for a secret, and not for a file.
    pub fn is_asked_by(lookup: &Lookup) -> bool {
        matches!(lookup, Lookup::Text { path, .. } if path.starts_with(MARK))
    }

    /// Hides this text from now on: as it is, in JSON and in a URL.
    pub fn add(&mut self, secret: &str) {
        if secret.len() < Self::LEAST_BYTES {
            return;
        }
        let quoted = serde_json::Value::from(secret).to_string();
        self.0
            .extend([secret.into(), quoted[1..quoted.len() - 1].into()]);
        // One secret may contain another, so the longest goes first.
        self.0.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
        self.0.dedup();
    }

    /// The text with `[secret]` in place of each secret.
    pub fn redact(&self, text: &str) -> String {
        let mut text = String::from(text);
        for secret in &self.0 {
            for place in places_of(secret, text.as_bytes()).into_iter().rev() {
                text.replace_range(place, "[secret]");
            }
        }
        text
    }

    /// Writes stars over the secrets in an encoded record. Every length stays the same, because a
    /// secret may lie inside another encoding.
    pub(crate) fn mask_record(&self, record: &mut Vec<u8>) -> std::io::Result<()> {
        if self
            .0
            .iter()
            .any(|secret| !places_of(secret, record).is_empty())
        {
            let mut value = rmpv::decode::read_value(&mut &record[..])?;
            self.mask(&mut value);
            record.clear();
            rmpv::encode::write_value(record, &value)?;
        }
        Ok(())
    }

    fn mask(&self, value: &mut Value) {
        match value {
            Value::String(text) => {
                let mut bytes = text.as_bytes().to_vec();
                self.mask_bytes(&mut bytes);
                *value = String::from_utf8_lossy(&bytes).into();
            }
            Value::Binary(bytes) => self.mask_bytes(bytes),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask(item)),
            // The keys are the names of fields. Scripts' sources stay whole, so that they still run.
            Value::Map(fields) => {
                let masked = fields
                    .iter_mut()
                    .filter(|(key, _)| key.as_str() != Some("Resources"));
                masked.for_each(|(_, field)| self.mask(field));
            }
            _ => {}
        }
    }

    /// Writes stars over the secrets in some bytes.
    pub fn mask_bytes(&self, bytes: &mut [u8]) {
        for secret in &self.0 {
            for place in places_of(secret, bytes) {
                bytes[place].fill(b'*');
            }
        }
    }
}

/// Where a secret stands in some bytes. Each way of writing a URL escapes other characters, so any of
/// them may be escaped.
fn places_of(secret: &str, bytes: &[u8]) -> Vec<Range<usize>> {
    let secret = secret.as_bytes();
    let step = |at: usize, &wanted: &u8| {
        let digit = |digit: u8| char::from(digit).to_digit(16);
        match bytes[at..] {
            [b'%', high, low, ..]
                if (digit(high), digit(low))
                    == (Some(u32::from(wanted >> 4)), Some(u32::from(wanted & 15))) =>
            {
                Some(at + 3)
            }
            [byte, ..] if byte == wanted || (byte, wanted) == (b'+', b' ') => Some(at + 1),
            _ => None,
        }
    };
    let mut places: Vec<Range<usize>> = Vec::new();
    for start in memchr::memchr3_iter(secret[0], b'%', b'+', bytes) {
        if places.last().is_none_or(|last| last.end <= start) {
            let whole = bytes[start..]
                .starts_with(secret)
                .then_some(start + secret.len());
            let end = whole.or_else(|| secret.iter().try_fold(start, step));
            places.extend(end.map(|end| start..end));
        }
    }
    places
}

#[cfg(test)]
mod tests {
    use super::Secrets;

    #[test]
    fn a_secret_is_hidden_however_a_url_escapes_it() {
        let mut secrets = Secrets::default();
        secrets.add("é~c/d+e f%25");
        for written in [
            "é~c/d+e f%25",
            "%C3%A9~c%2Fd%2Be%20f%2525",
            "%c3%a9%7Ec%2fd%2be+f%2525",
            "%C3%A9~c/d+e%20f%2525",
        ] {
            assert_eq!(
                secrets.redact(&format!("?a={written}&b={written}")),
                "?a=[secret]&b=[secret]"
            );
        }
        assert_eq!(secrets.redact("é~c/d+e f%2"), "é~c/d+e f%2");
    }
}
