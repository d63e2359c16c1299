//! Text as editors and shells save it.

use whipcord_resources::{Problem, read_text};

use crate::support::Site;

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

fn saved_every_way(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let windows = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{windows}");
    let windows_1252 = windows.chars().map(|c| {
        if c == '€' {
            0x80
        } else {
            u8::try_from(c).unwrap()
        }
    });
    vec![
        ("CRLF", windows.clone().into()),
        ("CR", text.replace('\n', "\r").into()),
        ("UTF-8 with a mark", marked.clone().into()),
        ("two marks", format!("\u{feff}{marked}").into()),
        ("Ctrl-Z at the end", format!("{windows}\u{1a}").into()),
        ("UTF-16LE", utf16(&marked, u16::to_le_bytes)),
        ("UTF-16BE", utf16(&marked, u16::to_be_bytes)),
        ("unmarked UTF-16LE", utf16(&windows, u16::to_le_bytes)),
        ("unmarked UTF-16BE", utf16(&windows, u16::to_be_bytes)),
        ("Windows-1252", windows_1252.collect()),
    ]
}

fn read(bytes: impl AsRef<[u8]>) -> Result<String, Problem> {
    let site = Site::empty().file("text", bytes);
    read_text(&site.path("text"))
}

#[test]
fn every_encoding_of_a_whole_server_reads_the_same() {
    let script = "// Größe\n\nconsole.log('5 €');\n";
    let manifests = saved_every_way("{\n\"name\": \"café\"\n}\n");
    let settings = saved_every_way("{\n\"name\": \"Zürich\"\n}\n");
    for (index, (form, saved_script)) in saved_every_way(script).into_iter().enumerate() {
        let site = Site::server()
            .file("server.json", &settings[index].1)
            .file("resources/a/package.json", &manifests[index].1)
            .file("resources/a/server.js", saved_script);
        assert_eq!(
            site.open(&[]).unwrap().settings.name.as_deref(),
            Some("Zürich"),
            "{form}"
        );
        let resource = site.only_resource();
        assert_eq!(resource.name, "café", "{form}");
        assert_eq!(resource.server.unwrap().files[0].source, script, "{form}");
    }
}

#[test]
fn a_mistake_has_the_same_line_and_column_in_every_encoding() {
    for (form, bytes) in saved_every_way("{\n\n  \"name\": \"é\", \"port\": true\n}") {
        let message = Site::server()
            .file("server.json", bytes)
            .open(&[])
            .unwrap_err()
            .to_string();
        assert!(message.contains("server.json:3:24: "), "{form}: {message}");
    }
}

#[test]
fn unmarked_utf16_is_recognised_when_little_of_it_is_ascii() {
    let text = "-- 鞭を振る一番簡単な方法 🐎\n";
    assert_eq!(read(utf16(text, u16::to_le_bytes)).unwrap(), text);
}

#[test]
fn a_file_in_two_encodings_is_refused_at_the_line_where_they_meet() {
    let appended = [
        b"a = 1\nb = 2\n".to_vec(),
        utf16("c = 3\r\n", u16::to_le_bytes),
    ]
    .concat();
    let stray_byte = ["-- příliš\n-- žluť\n-- caf".as_bytes(), b"\xe9\n"].concat();
    for bytes in [appended, stray_byte] {
        let problem = read(bytes).unwrap_err();
        assert!(
            problem.line == Some(3) && problem.message.contains("save as UTF-8"),
            "{problem}"
        );
    }
}

#[test]
fn what_is_not_text_is_refused() {
    assert!(
        read(b"\x1bLuaT\0\x19\x93\r\n\x1a\n")
            .unwrap_err()
            .message
            .contains("binary")
    );
    assert!(
        read(b"\xff\xfe\0\0a\0\0\0")
            .unwrap_err()
            .message
            .contains("UTF-32")
    );
    let site = Site::empty().sparse_file("huge.js", (32 << 20) + 1);
    assert!(
        read_text(&site.path("huge.js"))
            .unwrap_err()
            .message
            .contains("32 MiB")
    );
    assert!(
        read_text(site.root())
            .unwrap_err()
            .message
            .contains("not a file")
    );
}
