//! `whipcord studio preview`.

mod timeline;

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use clap::Args;
use whipcord_motion::Skeleton;
use whipcord_resources::{Problem, read_text};
use whipcord_studio::{default_prop, parse_prop, read_animation, read_skeleton};
use whipcord_viewer::{Playback, Status};

use self::timeline::Timeline;
use super::interrupt_flag;
use super::play::{PageArguments, print};
use crate::Failure;

/// How often the files are checked for changes.
const RELOAD_PERIOD: Duration = Duration::from_millis(200);
/// After a longer wait, as when the page was hidden, the preview goes on from about where it was.
const MAX_STEP: Duration = Duration::from_secs(1);

#[derive(Debug, Args)]
pub struct Preview {
    /// The animation, as Animations.define takes it
    #[arg(value_name = "A.json")]
    pub animation: PathBuf,
    /// What the hand holds, as setPhysicalProp takes it, or a file with that; null for nothing [default: a whip]
    #[arg(long, value_name = "JSON")]
    pub prop: Option<String>,
    /// A server's own skeleton, in place of the built-in one
    #[arg(long, value_name = "FILE")]
    pub skeleton: Option<PathBuf>,
    #[command(flatten)]
    pub page: PageArguments,
}

impl Preview {
    fn load(&self, skeleton: &Skeleton) -> Result<Timeline, Problem> {
        let prop = self
            .prop
            .as_deref()
            .map_or(Ok(Some(default_prop())), parse_prop)?;
        Ok(Timeline::new(
            read_animation(&self.animation)?,
            prop,
            skeleton,
        ))
    }

    /// Reads the animation's file and the prop's. Comparing their texts detects every way of saving, on any file
    /// system. A prop that is given as JSON is not a file, so its text is always `None`.
    fn texts(&self) -> [Option<String>; 2] {
        [Some(&*self.animation), self.prop.as_deref().map(Path::new)]
            .map(|path| read_text(path?).ok())
    }
}

pub fn preview(arguments: &Preview) -> Result<(), Failure> {
    let skeleton = arguments
        .skeleton
        .as_deref()
        .map_or_else(|| Ok(Skeleton::humanoid()), read_skeleton)?;
    let (mut texts, mut timeline) = (arguments.texts(), arguments.load(&skeleton)?);
    let mut bridge = arguments.page.open_bridge()?;
    let (_signals, interrupted) = interrupt_flag()?;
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

    let mut playback = Playback::default();
    let mut last_step = Instant::now();
    let mut last_check = Instant::now();
    timeline.fit(&mut playback);
    while !interrupted.load(Relaxed) {
        let inputs = bridge.wait(RELOAD_PERIOD);
        // The clock moves only when a page is there to see it. So the frame that a page is waiting for has the effects
        // that were just played, however slowly the page draws.
        if !inputs.is_empty() {
            let step = last_step.elapsed().min(MAX_STEP);
            last_step = Instant::now();
            // Advance first: that time passed at the speed from before these inputs.
            timeline.fire(&playback.advance(step.as_secs_f64()), &mut bridge.feeds);
        }
        for input in &inputs {
            playback.apply(input);
        }

        if last_check.elapsed() >= RELOAD_PERIOD {
            last_check = Instant::now();
            if std::mem::replace(&mut texts, arguments.texts()) != texts {
                playback.error = arguments
                    .load(&skeleton)
                    .map(|fresh| timeline = fresh)
                    .err()
                    .map(|problem| problem.to_string());
                timeline.fit(&mut playback);
                print(
                    playback
                        .error
                        .as_ref()
                        .unwrap_or(&format!("reloaded {name}")),
                );
            }
        }
        if bridge.wants_frame() {
            timeline.show(&name, playback.clone(), &mut bridge);
        }
    }
    bridge.panel.status = Status::Disconnected("the preview was stopped".into());
    bridge.close(|_| false);
    Ok(())
}
