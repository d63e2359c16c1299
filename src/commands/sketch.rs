//! Players drawn from the side, in Braille dots.

use glam::{DVec2, DVec3};
use whipcord_client_sync::{PlayerView, Scene};

const COLUMNS: usize = 26;
const ROWS: usize = 9;
/// A character has two dots across and four down, which makes the dots about square.
const DOTS_PER_METRE: f64 = 10.0;
/// How far behind a player their picture starts, in metres.
const BEHIND: f64 = 2.0;

struct Canvas([[u8; COLUMNS]; ROWS]);

impl Canvas {
    fn dot(&mut self, at: DVec2) {
        const BITS: [[u8; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];
        let (x, y) = (
            ((at.x + BEHIND) * DOTS_PER_METRE).round(),
            (ROWS * 4 - 1) as f64 - (at.y * DOTS_PER_METRE).round(),
        );
        if (0.0..(COLUMNS * 2) as f64).contains(&x) && (0.0..(ROWS * 4) as f64).contains(&y) {
            let (x, y) = (x as usize, y as usize);
            self.0[y / 4][x / 2] |= BITS[y % 4][x % 2];
        }
    }

    fn line(&mut self, from: DVec2, to: DVec2) {
        let steps = (from.distance(to) * DOTS_PER_METRE)
            .ceil()
            .clamp(1.0, 256.0) as u32;
        (0..=steps).for_each(|step| self.dot(from.lerp(to, f64::from(step) / f64::from(steps))));
    }
}

fn draw(scene: &Scene, player: &PlayerView) -> Canvas {
    let (mut canvas, frame) = (Canvas([[0; COLUMNS]; ROWS]), player.stance.frame());
    // A little from the front, so that the two arms and the two legs don't hide each other.
    let flat = |point: DVec3| {
        let local = frame.rotation.inverse() * (point - frame.position);
        DVec2::new(local.y * 0.9 + local.x * 0.45, point.z)
    };
    let at = |joint: usize| flat(player.body.joints[joint].position);
    for (index, joint) in scene.skeleton().joints().iter().enumerate() {
        joint
            .parent
            .into_iter()
            .for_each(|parent| canvas.line(at(parent), at(index)));
    }
    if let Some(head) = scene.skeleton().find("Head") {
        (0..12).for_each(|hour| {
            canvas.dot(
                at(head)
                    + DVec2::Y * 0.1
                    + DVec2::from_angle(f64::from(hour) * std::f64::consts::FRAC_PI_6) * 0.1,
            )
        });
    }
    let held: Vec<DVec2> = player
        .body
        .holding
        .iter()
        .map(|holding| &holding.hand)
        .chain(&player.lash)
        .copied()
        .map(flat)
        .collect();
    held.windows(2)
        .for_each(|ends| canvas.line(ends[0], ends[1]));
    canvas
}

/// The players side by side, each over their name.
pub fn sketch(scene: &Scene) -> String {
    let canvases: Vec<Canvas> = scene
        .players()
        .iter()
        .map(|player| draw(scene, player))
        .collect();
    let braille = |&dots: &u8| {
        if dots == 0 {
            ' '
        } else {
            char::from_u32(0x2800 + u32::from(dots)).unwrap_or(' ')
        }
    };
    let rows = (0..ROWS).map(|row| {
        canvases
            .iter()
            .flat_map(|canvas| &canvas.0[row])
            .map(braille)
            .collect::<String>()
    });
    let names: String = scene
        .players()
        .iter()
        .map(|player| format!("{:^COLUMNS$}", player.nickname))
        .collect();
    rows.chain([names])
        .map(|row| row.trim_end().to_owned())
        .collect::<Vec<_>>()
        .join("\n")
}
