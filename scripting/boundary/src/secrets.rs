//! Keeps the values of secret settings out of logs and recordings.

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
        let in_form = String::from_iter(form_urlencoded::byte_serialize(secret.as_bytes()));
        self.0.extend([
            secret.into(),
            quoted[1..quoted.len() - 1].into(),
            in_form.replace('+', "%20"),
            in_form,
        ]);
        // One secret may contain another, so the longest goes first.
        self.0.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
        self.0.dedup();
    }

    /// The text with `[secret]` in place of each secret.
    pub fn redact(&self, text: &str) -> String {
        self.0
            .iter()
            .fold(text.into(), |text, secret| text.replace(secret, "[secret]"))
    }

    /// Writes stars over the secrets in an encoded record. Every length stays the same, because a
    /// secret may lie inside another encoding.
    pub(crate) fn mask_record(&self, record: &mut Vec<u8>) -> std::io::Result<()> {
        if self
            .0
            .iter()
            .any(|secret| memchr::memmem::find(record, secret.as_bytes()).is_some())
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

    fn mask_bytes(&self, bytes: &mut [u8]) {
        for secret in &self.0 {
            for start in Vec::from_iter(memchr::memmem::find_iter(bytes, secret)) {
                bytes[start..start + secret.len()].fill(b'*');
            }
        }
    }
}
