//! The examples that end each command's help.

use clap::Command;

/// The top level's, a blank line, and then every command's.
const EXAMPLES: &str = include_str!("examples.txt");
const EXIT_STATUS: &str = "Exit status: 0 done, 1 something failed or was refused, 2 wrong usage, 3 done with gaps.";

pub fn add_to(program: Command) -> Command {
    let help = section(&program, EXAMPLES.lines().take_while(|line| !line.is_empty()));
    let name = program.get_name().to_owned();
    program.after_help(format!("{help}\n\n{EXIT_STATUS}")).mut_subcommands(|command| add_under(&name, command))
}

/// A command that has others under it shows all of theirs.
fn add_under(parent: &str, command: Command) -> Command {
    let path = format!("{parent} {}", command.get_name());
    let help = section(&command, of(&path));
    command.after_help(help).mut_subcommands(|command| add_under(&path, command))
}

fn of(path: &str) -> impl Iterator<Item = &'static str> {
    let is_of_it = move |line: &&str| line.strip_prefix(path).is_some_and(|it| it.is_empty() || it.starts_with(' '));
    EXAMPLES.lines().skip_while(|line| !line.is_empty()).filter(is_of_it)
}

fn section(command: &Command, examples: impl Iterator<Item = &'static str>) -> String {
    let heading = command.get_styles().get_header();
    examples.fold(format!("{heading}Examples:{heading:#}"), |section, example| section + "\n  " + example)
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::args::Args;

    #[test]
    fn every_example_parses() {
        for example in EXAMPLES.lines().filter(|line| !line.is_empty()) {
            let words = shlex::split(example).unwrap().into_iter().take_while(|word| word != ">" && word != "<");
            Args::try_parse_from(words).unwrap_or_else(|error| panic!("{example}\n{error}"));
        }
    }

    #[test]
    fn every_command_shows_an_example_of_itself() {
        fn check(path: &str, command: &Command) {
            let help = command.get_after_help().unwrap().to_string();
            assert!(help.starts_with(&format!("Examples:\n  {path}")), "examples.txt has none of `{path}`");
            command.get_subcommands().for_each(|inner| check(&format!("{path} {}", inner.get_name()), inner));
        }
        check("callmem", &Args::described());
    }
}
