//! `whipcord studio preview`.

mod reel;

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use clap::Args;
use whipcord_motion::Skeleton;
use whipcord_resources::{Problem, read_text};
use whipcord_studio::{default_prop, parse_prop, read_animation};
use whipcord_viewer::{Playback, Status};

use self::reel::Reel;
use super::interruption;
use super::play::{PageArguments, print};
use crate::Failure;

const LOOK_PERIOD: Duration = Duration::from_millis(200);

#[derive(Debug, Args)]
pub struct Preview {
    /// The animation, as Animations.define takes it
    #[arg(value_name = "A.json")]
    pub animation: PathBuf,
    /// What the hand holds, as setPhysicalProp takes it, or a file with that; null for nothing [default: a whip]
    #[arg(long, value_name = "JSON")]
    pub prop: Option<String>,
    #[command(flatten)]
    pub page: PageArguments,
}

impl Preview {
    fn load(&self) -> Result<Reel, Problem> {
        let prop = self
            .prop
            .as_deref()
            .map_or(Ok(Some(default_prop())), parse_prop)?;
        Ok(Reel::new(
            read_animation(&self.animation)?,
            prop,
            &Skeleton::humanoid(),
        ))
    }

    /// Comparing texts notices every way of saving, on any file system. A prop that is no file is never readable.
    fn texts(&self) -> [Option<String>; 2] {
        [Some(&*self.animation), self.prop.as_deref().map(Path::new)]
            .map(|path| read_text(path?).ok())
    }
}

pub fn preview(arguments: &Preview) -> Result<(), Failure> {
    let (mut texts, mut reel) = (arguments.texts(), arguments.load()?);
    let mut bridge = arguments.page.open_bridge()?;
    let (_signals, interrupted) = interruption()?;
    let name = arguments
        .animation
        .file_name()
        .unwrap_or_default()
        .display()
        .to_string();
    (bridge.panel.status, bridge.panel.title) = (Status::Playing, name.clone());
    print(&format!(
        "Previewing {name}, and again whenever it is saved. Ctrl+C ends it."
    ));
    arguments.page.announce(bridge.url(), print);

    let (mut playback, mut stepped, mut looked) =
        (Playback::default(), Instant::now(), Instant::now());
    reel.fit(&mut playback);
    while !interrupted.load(Relaxed) {
        let inputs = bridge.wait(LOOK_PERIOD);
        // The time that has passed belongs to the speed as it was.
        let seconds = std::mem::replace(&mut stepped, Instant::now())
            .elapsed()
            .as_secs_f64();
        reel.fire(&playback.advance(seconds), &mut bridge.feeds);
        inputs.iter().for_each(|input| playback.obey(input));

        if looked.elapsed() >= LOOK_PERIOD {
            looked = Instant::now();
            if std::mem::replace(&mut texts, arguments.texts()) != texts {
                playback.error = arguments
                    .load()
                    .map(|fresh| reel = fresh)
                    .err()
                    .map(|problem| problem.to_string());
                reel.fit(&mut playback);
                print(
                    playback
                        .error
                        .as_ref()
                        .unwrap_or(&format!("reloaded {name}")),
                );
            }
        }
        if bridge.wants_frame() {
            reel.show(&name, playback.clone(), &mut bridge);
        }
    }
    bridge.panel.status = Status::Disconnected("the preview was stopped".into());
    bridge.close(|_| false);
    Ok(())
}
