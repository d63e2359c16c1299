//! The list of operations, as subcommands and as tools.

use std::any::TypeId;

use clap::{Arg, Subcommand};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value as Json;
use whipcord_studio_edits::schema::{schema_of, validate};

use crate::error::{Error, Result};
use crate::flags::long_name;
use crate::operation::Operation;
use crate::tool::Entry;
use crate::workspace::Workspace;
use crate::{edit, export, import, inspect, lash, mesh, render};

macro_rules! operations {
    ($($name:literal $variant:ident($options:ty),)*) => {
        #[derive(Debug, Subcommand)]
        enum Chosen {
            $(#[command(name = $name, mut_args = numeric)] $variant(Box<$options>),)*
        }

        impl Command {
/// Runs the subcommand and returns its report.
            pub fn run(&self) -> Result<Json> {
                match &self.0 {
                    $(Chosen::$variant(options) => run(&**options),)*
                }
            }
        }

        pub(crate) fn entries() -> Vec<Entry> {
            vec![$(Entry::of::<$options>($name),)*]
        }
    };
}

operations! {
    "import" Import(import::Import),
    "lash" Lash(lash::Lash),
    "check" Check(inspect::Check),
    "sample" Sample(inspect::Sample),
    "render" Render(render::Render),
    "export" Export(export::Export),
    "patch" Patch(edit::Patch),
    "turn" Turn(edit::Turn),
    "reach" Reach(edit::Reach),
    "flip" Flip(edit::MirrorPose),
    "copy" Copy(edit::CopyJoint),
    "mirror" Mirror(edit::Mirror),
    "scale" Scale(edit::Scale),
    "offset" Offset(edit::Offset),
    "smooth" Smooth(edit::Smooth),
    "remove" Remove(edit::Remove),
    "trim" Trim(edit::Trim),
    "retime" Retime(edit::Retime),
    "shift" Shift(edit::Shift),
    "loop" Loop(edit::BakeLoop),
    "compare" Compare(inspect::Compare),
    "joints" Joints(inspect::Joints),
    "record" Record(inspect::Record),
    "mesh" Mesh(mesh::Mesh),
}

/// One of the studio's subcommands, with its options.
///
/// ```
/// use clap::Parser;
///
/// #[derive(Parser)]
/// struct Arguments {
///     #[command(subcommand)]
///     command: whipcord_studio::Command,
/// }
///
/// let report = Arguments::parse_from(["studio", "joints", "Head"]).command.run()?;
/// assert_eq!(report["joints"]["Head"]["parent"], "Neck1");
/// # Ok::<(), whipcord_studio::Error>(())
/// ```
#[derive(Debug)]
pub struct Command(Chosen);

impl clap::FromArgMatches for Command {
    fn from_arg_matches(matches: &clap::ArgMatches) -> std::result::Result<Self, clap::Error> {
        Chosen::from_arg_matches(matches).map(Self)
    }

    fn update_from_arg_matches(
        &mut self,
        matches: &clap::ArgMatches,
    ) -> std::result::Result<(), clap::Error> {
        self.0.update_from_arg_matches(matches)
    }
}

impl Subcommand for Command {
    fn augment_subcommands(command: clap::Command) -> clap::Command {
        Chosen::augment_subcommands(command)
    }

    fn augment_subcommands_for_update(command: clap::Command) -> clap::Command {
        Chosen::augment_subcommands_for_update(command)
    }

    fn has_subcommand(name: &str) -> bool {
        Chosen::has_subcommand(name)
    }
}

/// Lets a numeric argument start with a minus sign, and refuses numbers that JSON can't hold.
fn numeric(argument: Arg) -> Arg {
    let finite = |text: &str| {
        text.trim()
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
            .ok_or("not a number")
    };
    if argument.get_value_parser().type_id() == TypeId::of::<f64>() {
        argument.value_parser(finite).allow_hyphen_values(true)
    } else {
        argument
    }
}

fn run<T: Operation + Serialize + JsonSchema>(options: &T) -> Result<Json> {
    let arguments =
        serde_json::to_value(options).map_err(|error| Error::Usage(error.to_string()))?;
    validate(&schema_of::<T>(), &arguments.into(), |name| {
        format!("--{}", long_name(name))
    })?;
    Ok(options.run(&Workspace::default())?.report)
}
