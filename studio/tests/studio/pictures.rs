use glam::DVec2;
use serde_json::json;
use tiny_skia::Pixmap;

use crate::support::*;

const LASH: [u8; 3] = [110, 50, 15];
const RIGHT_SIDE: [u8; 3] = [70, 130, 215];

/// The mean place of a colour within some rows.
fn centre(picture: &Pixmap, colour: [u8; 3], rows: std::ops::Range<u32>) -> DVec2 {
    let places = rows.flat_map(|y| (0..picture.width()).map(move |x| (x, y)));
    let is_it = |&(x, y): &(u32, u32)| {
        picture.data()[((y * picture.width() + x) * 4) as usize..][..3] == colour
    };
    let found: Vec<DVec2> = places
        .filter(is_it)
        .map(|(x, y)| DVec2::new(x.into(), y.into()))
        .collect();
    assert!(found.len() > 20, "{colour:?} is missing");
    found.iter().sum::<DVec2>() / found.len() as f64
}

#[test]
fn each_view_looks_from_its_own_side() {
    let folder = Folder::with(turning("Head", &[(0.0, 0.0)]));
    let keys = json!([{ "time": 0, "side": 45, "up": 45 }]);
    folder.run(&format!(
        "lash @a.json --mode keyed --keys {keys} -o @b.json"
    ));
    folder.run("render @b.json --size 400 -o @b.png");
    let picture = Pixmap::load_png(folder.path("b.png")).unwrap();
    // The lash runs right, ahead and up from the body. The scene is about 2.5 m high and 1.7 m
    // deep.
    let [front, side, top] = [0..400, 400..800, 800..picture.height()]
        .map(|rows| centre(&picture, LASH, rows.clone()) - centre(&picture, RIGHT_SIDE, rows));
    assert!(
        front.x < -30.0 && front.y < -30.0 && side.x > 30.0 && side.y < -30.0,
        "{front} {side}"
    );
    assert!(top.x > 30.0 && top.y < -30.0, "{top}");
}

#[test]
fn a_sheet_gives_the_throw_more_than_its_share_of_moments() {
    let folder = Folder::imported("Swing");
    folder.run("lash @a.json -o @b.json");
    let report = folder.run("render @b.json -o @b.png");
    let times: Vec<f64> = serde_json::from_value(report["times"].clone()).unwrap();
    assert!(
        times.len() == 10 && times[0] == 0.0 && times[9] == 2.0,
        "{times:?}"
    );
    assert!(
        times
            .iter()
            .filter(|time| (0.8..1.2).contains(*time))
            .count()
            >= 3,
        "{times:?}"
    );
    assert_eq!(
        report["width"],
        Pixmap::load_png(folder.path("b.png")).unwrap().width()
    );
    folder.assert_refused("render @b.json -o @b.jpg", ".png or .gif");
    folder.assert_refused(
        "render @b.json --size 1200 --frames 48 -o @b.png",
        "too large",
    );
}

#[test]
fn a_film_moves_and_lasts_as_long_as_its_speed_says() {
    let folder = Folder::imported("Raise");
    folder.run("render @a.json --to 0.3 --speed 0.5 --size 120 -o @a.gif");
    let mut film = gif::DecodeOptions::new()
        .read_info(std::fs::File::open(folder.path("a.gif")).unwrap())
        .unwrap();
    let frames: Vec<gif::Frame> =
        std::iter::from_fn(|| film.read_next_frame().unwrap().cloned()).collect();
    assert_eq!(
        (
            frames.iter().map(|frame| frame.delay).sum::<u16>(),
            film.repeat()
        ),
        (60, gif::Repeat::Infinite)
    );
    let below_caption = |frame: &gif::Frame| frame.buffer[usize::from(frame.width) * 16..].to_vec();
    assert!(
        frames
            .windows(2)
            .all(|pair| below_caption(&pair[0]) != below_caption(&pair[1]))
    );
}

#[test]
fn a_recording_is_drawn_wherever_in_the_world_it_was_made() {
    let folder = Folder::with(
        json!({ "rate": 1, "frames": [[9000, 50, 0, 9001, 51, 1], [9000, 50, 0, 9001, 50, 1]] }),
    );
    folder.run("render @a.json --at 0 -o @a.png");
    let middle = centre(
        &Pixmap::load_png(folder.path("a.png")).unwrap(),
        LASH,
        0..300,
    );
    // With its margins the view is 1.4 m by 1.55 m, and the rope's middle is 0.7 m from the side
    // and the bottom.
    assert!(middle.distance(DVec2::new(135.5, 164.5)) < 5.0, "{middle}");
}
