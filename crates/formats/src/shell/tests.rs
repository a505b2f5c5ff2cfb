use super::*;

/// Each command as `line: word,word`.
fn listed(script: &Script) -> Vec<String> {
    let show = |command: &Command| {
        let words: Vec<&str> = command.words.iter().map(|word| &*word.text).collect();
        format!("{}: {}", command.line, words.join(","))
    };
    script.commands.iter().map(show).collect()
}

fn valid(text: &str) -> Script {
    let parsed = parse(text, 1);
    assert_eq!(parsed.faults, [], "{text}");
    parsed.value
}

#[test]
fn words_lose_their_quotes_and_keep_their_lines() {
    for line_end in ["\n", "\r\n"] {
        let text =
            "\u{feff}a 'b c' \"d \\\"$E\"f g\\ h \\\n\t--i x#y # z\nj".replace('\n', line_end);
        let script = valid(&text);
        assert_eq!(listed(&script), ["1: a,b c,d \"$Ef,g h,--i,x#y", "3: j"]);
        let words = &script.commands[0].words;
        assert_eq!((words[4].line, &text[words[4].bytes.clone()]), (2, "--i"));
        assert!(words[1].is_literal && !words[2].is_literal);
    }
}

#[test]
fn operators_need_no_spaces_around_them() {
    let script = valid("a|b|c\nd&&\n e||f;g&");
    let separators: Vec<_> = script
        .commands
        .iter()
        .map(|command| command.followed_by)
        .collect();
    use Separator::*;
    assert_eq!(
        separators,
        [Pipe, Pipe, Sequence, And, Or, Sequence, Background]
    );
    assert_eq!(listed(&script)[3..5], ["2: d", "3: e"]);
}

#[test]
fn assignments_and_redirections_are_no_words() {
    let script = valid("A=1 B= C=\"x y\" run >out.txt --flag 2>&1 <in D=2 &>>log");
    let command = &script.commands[0];
    assert_eq!(listed(&script), ["1: run,--flag,D=2"]);
    let assigned: Vec<_> = command
        .assignments
        .iter()
        .map(|assignment| (&*assignment.name, &*assignment.value.text))
        .collect();
    assert_eq!(assigned, [("A", "1"), ("B", ""), ("C", "x y")]);
    let written: Vec<_> = command.written_files().map(|word| &*word.text).collect();
    assert_eq!(written, ["out.txt", "log"]);
}

#[test]
fn control_flow_is_flattened() {
    let script = valid(
        "greet() {\n if [[ -n $1 && ( a < b ) ]]; then one; else two; fi\n}\n\
         for f in $(three); do four `five`; done\n\
         case $x in\n a|b) six ;;\n (*) seven\nesac\n\
         function wave { ((n += 1)); eight <(nine) $((1 << 2)); }",
    );
    let programs: Vec<_> = script
        .commands
        .iter()
        .filter_map(Command::program)
        .collect();
    assert_eq!(
        programs.join(" "),
        "one two three four five six seven eight nine"
    );
    let functions: Vec<_> = script.functions.iter().map(|name| &*name.text).collect();
    assert_eq!(functions, ["greet", "wave"]);
}

#[test]
fn cd_holds_until_its_subshell_ends() {
    let script = valid("a; cd web && b; (cd ../../x; c); d; cd \"$HOME\"; e");
    let directories: Vec<_> = script
        .commands
        .iter()
        .filter(|command| command.program() != Some("cd"))
        .map(|command| command.directory.as_deref())
        .collect();
    assert_eq!(
        directories,
        [Some(""), Some("web"), Some("../x"), Some("web"), None]
    );
}

#[test]
fn a_here_document_is_text_and_no_commands() {
    let script = valid("cat <<A <<-'B' | sh\nmake $ONE\nA \n\tmake $TWO\n\tB\nlast");
    assert_eq!(listed(&script), ["1: cat", "1: sh", "6: last"]);
    let first = &script.commands[0].redirections[0].target;
    assert_eq!((first.line, &*first.text), (2, "make $ONE\n"));
    assert_eq!(script.variables.len(), 1);
}

#[test]
fn variables_have_their_defaults() {
    let script = valid("a $A '$B' \"${C:-${D}x}\" \\$E $1 ${{ inputs.f }}");
    let found: Vec<_> = script
        .variables
        .iter()
        .map(|variable| (&*variable.name, variable.default.as_deref()))
        .collect();
    assert_eq!(found, [("A", None), ("C", Some("${D}x")), ("D", None)]);
}

#[test]
fn a_fault_costs_its_line() {
    let parsed = parse("a\nb && print(c)\nd \"e\nf", 10);
    assert_eq!(listed(&parsed.value), ["10: a", "13: f"]);
    let lines: Vec<_> = parsed.faults.iter().map(|fault| fault.line).collect();
    assert_eq!(lines, [Some(11), Some(12)]);
    for opener in ["$(", "${", "(", "\"$(", "a <<E\n$("] {
        assert!(parse(&opener.repeat(10_000), 1).value.commands.len() <= MAX_NESTED);
    }
}

/// More commands than can be nested in each other.
const MAX_NESTED: usize = 64;

#[test]
fn an_example_has_prompts_placeholders_and_prose() {
    let prompted = "$ a <your name> --b=<c> \\ \n> --d >e\nit's output\n$ f &&\n  g\n";
    assert_eq!(
        listed(&parse_example(prompted, 1)),
        ["1: a,<your name>,--b=<c>,--d", "4: f", "5: g"]
    );
    let prose = "don't do this\nmake a\nand don't do that";
    assert_eq!(listed(&parse_example(prose, 1)), ["2: make,a"]);
}
