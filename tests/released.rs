//! What scripts written against a release rely on.

use crate::support::User;

#[test]
fn every_released_command_still_takes_its_flags_variables_and_values() {
    let user = User::new();
    for line in include_str!("fixtures/released-commands.txt").lines().filter(|line| !line.starts_with('#')) {
        let (command, released) = line.split_once(':').unwrap();
        let help = user.run(&command.replacen("podlab", "help", 1)).exits(0).stdout;
        let help = help.split("\nExamples:").next().unwrap().replace(" <", "= ");
        let words: Vec<&str> = help.split([' ', '\n', ',', ':', '[', ']']).collect();
        for word in released.split_whitespace() {
            let written = if word.starts_with("PODLAB_") { format!("{word}=") } else { word.to_owned() };
            assert!(words.contains(&written.as_str()), "`{command}` no longer takes {word}:\n{help}");
        }
    }
}
