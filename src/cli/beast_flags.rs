//! BEAST's single-dash flags, rewritten for the argument parser.

use std::ffi::OsString;

use clap::CommandFactory;

use super::options::Arguments;

/// Flags about Java, BEAGLE and BEAST's console, which change nothing here.
const NO_EFFECT: &str = "verbose warnings strict window options fail_threads ignore_versions java beagle beagle_info \
    beagle_auto beagle_CPU beagle_GPU beagle_SSE beagle_SSE_off beagle_threading_off beagle_cuda beagle_opencl \
    beagle_single beagle_double beagle_async beagle_low_memory beagle_delay_scaling_off citations_off \
    full_checkpoint_precision show_operators noerr strictversions";

/// The same, for flags that a value follows.
const NO_EFFECT_WITH_VALUE: &str = "errors tests beagle_order beagle_instances beagle_multipartition beagle_threads \
    beagle_thread_count beagle_extra_buffer_count beagle_scaling beagle_rescale citations_file plugins_dir instances \
    loglevel packagedir version_file";

/// Flags that would change the analysis or its output, and are not implemented.
const REFUSED: &str = "mpi particles mc3_chains mc3_delta mc3_temperatures mc3_swap mc3_scheme save_time \
    pattern_compression ambiguous_threshold DFout";

/// Doubles the dash of each flag that Ferine honours, and drops those without effect. BEAST ignores their letter case.
pub fn translate(mut arguments: impl Iterator<Item = OsString>) -> Result<Vec<OsString>, String> {
    let mut translated: Vec<OsString> = Vec::new();
    let mut program = Arguments::command();
    program.build();
    while let Some(argument) = arguments.next() {
        let flag = argument.to_str().and_then(|text| text.strip_prefix('-'));
        let is_long = |flag: &&str| flag.len() > 1 && flag.starts_with(|c: char| c.is_ascii_alphabetic());
        let Some(flag) = flag.filter(is_long) else {
            translated.push(argument);
            continue;
        };
        let among = |list: &str| list.split(' ').any(|known| known.eq_ignore_ascii_case(flag));
        if among(NO_EFFECT_WITH_VALUE) {
            arguments.next().ok_or_else(|| format!("-{flag} needs a value"))?;
        } else if among(REFUSED) {
            return Err(format!("BEAST's -{flag} is not supported"));
        } else if !among(NO_EFFECT) {
            let command = translated.get(1).and_then(|name| program.find_subcommand(name)).unwrap_or(&program);
            // With two dashes, the parser names an unknown flag and suggests the nearest.
            translated.push(format!("--{}", spelling(command, flag).unwrap_or(flag)).into());
        }
    }
    Ok(translated)
}

/// How `command` spells a flag that is typed in any letter case.
fn spelling<'a>(command: &'a clap::Command, flag: &str) -> Option<&'a str> {
    let names = |option: &'a clap::Arg| option.get_all_aliases().into_iter().flatten().chain(option.get_long());
    command.get_arguments().flat_map(names).find(|name| name.eq_ignore_ascii_case(flag))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn translated(line: &str) -> Result<String, String> {
        let arguments = translate(line.split(' ').map(OsString::from))?;
        Ok(arguments.iter().map(|argument| argument.to_string_lossy()).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn flags_are_kept_dropped_or_refused() {
        let line = "-beagle_sse -beagle_order 1,2 -Seed 3 -threads -1 -h a.xml";
        assert_eq!(translated(line).unwrap(), "--seed 3 --threads -1 -h a.xml");
        assert!(translated("-mc3_chains 4 a.xml").unwrap_err().contains("-mc3_chains"));
    }
}
