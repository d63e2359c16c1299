//! libpq's password file, whose lines are `host:port:database:user:password`.

use super::parameters::Parameters;

/// The text of the file. It is empty if there is no file to use.
pub(super) fn read(parameters: &Parameters) -> Result<String, String> {
    let Some(path) = parameters.file("passfile").filter(|path| path.is_file()) else {
        return Ok(String::new());
    };
    #[cfg(unix)]
    if path
        .metadata()
        .is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o077 != 0)
    {
        let path = path.display();
        tracing::warn!("{path} is ignored, because others can use it; run chmod 600 on it");
        return Ok(String::new());
    }
    whipcord_resources::read_text(&path).map_err(|problem| problem.to_string())
}

/// The password of the first line that matches this host, port, database and user.
pub(super) fn find(text: &str, wanted: [&str; 4]) -> Option<String> {
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    lines.map(fields).find_map(|fields| {
        let matches = |(field, wanted): (&String, &str)| field == "*" || field == wanted;
        let password = fields.get(4)?;
        let is_match = fields.iter().zip(wanted).all(matches);
        is_match.then(|| password.clone())
    })
}

/// Splits a line at its colons. A backslash makes the next character an ordinary one.
fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut characters) = (Vec::new(), String::new(), line.chars());
    while let Some(character) = characters.next() {
        match character {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(characters.next().unwrap_or('\\')),
            _ => field.push(character),
        }
    }
    fields.push(field);
    fields
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_first_line_that_matches_gives_the_password() {
        let text = "#*:*:*:*:comment\nshort:*\ndb:5432:game:me:a\\:b\\\\c\r\n\\:\\:1:*:*:*:six\n*:*:*:me:any\n";
        let find = |host, user| super::find(text, [host, "5432", "game", user]);
        assert_eq!(find("db", "me").as_deref(), Some(r"a:b\c"));
        assert_eq!(find("::1", "me").as_deref(), Some("six"));
        assert_eq!(find("short", "me").as_deref(), Some("any"));
        assert_eq!(find("db", "you"), None);
    }
}
