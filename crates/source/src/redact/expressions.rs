//! Masks the literals in an expression that is assigned to a secret's name: the expression itself,
//! its fallbacks and its elements.

use std::ops::Range;

use super::file_kind::Syntax;
use super::literals;
use super::names::{self, Strength};
use super::scanner::{Scanner, is_among, is_identifier_char, skip, skip_blanks, within_word};
use crate::pattern;

/// Brackets are followed this deep. Each level may hold names that start a search of their own.
const MAX_DEPTH: usize = 4;

/// How many tokens of one operand are read, not counting those in its brackets.
const MAX_TOKENS: usize = 32;

/// The last words in the names of functions that return their argument, converted or hashed.
const WRAPPERS: &str = "str string from new byte bytes secret some of list set array vec tuple frozenset decode encode \
    fromhex or else crypt md";

/// Words in the names of functions that take a key and then a default.
const LOOKUPS: &str = "get getenv env fetch config property setting coalesce";

/// After one of these keywords comes code rather than a value.
const STATEMENTS: &str =
    "function func fn def lambda async if match switch when do class return struct interface";

/// How likely the first item of a list, and each later one, is to be the secret.
#[derive(Clone, Copy)]
struct ItemStrengths {
    first: Strength,
    rest: Strength,
}

impl ItemStrengths {
    fn all(strength: Strength) -> Self {
        Self {
            first: strength,
            rest: strength,
        }
    }
}

/// A lenient scanner over an expression in any language.
pub(super) struct Reader<'s, 't> {
    scanner: &'s mut Scanner<'t>,
    /// The text, up to where the expression must end.
    text: &'t str,
    name: &'t str,
    /// The strength of the name. A `default` argument has this strength in any position.
    strength: Strength,
    at: usize,
}

impl<'s, 't> Reader<'s, 't> {
    pub fn new(
        scanner: &'s mut Scanner<'t>,
        text: &'t str,
        name: &'t str,
        strength: Strength,
        at: usize,
    ) -> Self {
        Self {
            scanner,
            text,
            name,
            strength,
            at,
        }
    }

    /// Masks the secrets in the expression that starts here.
    pub fn read(mut self) {
        self.operand(self.strength, 0);
    }

    /// Masks the secrets among the arguments of the call whose parenthesis opens here.
    /// `strength_of` is given the position of each. Returns the position after the call, unless the
    /// search was given up.
    pub fn read_arguments(mut self, strength_of: impl Fn(usize) -> Strength) -> Option<usize> {
        self.items(strength_of, 0, false)?;
        Some(self.at)
    }

    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    /// Reads from an opening bracket to just past its closing one. Returns `None` if the search is
    /// given up.
    fn items(
        &mut self,
        strength_of: impl Fn(usize) -> Strength,
        depth: usize,
        is_collection: bool,
    ) -> Option<()> {
        if depth >= MAX_DEPTH {
            return None;
        }
        self.at += 1;
        for index in 0.. {
            self.at = skip(self.text, self.at, char::is_whitespace);
            let strength = match self.key() {
                Some(key) if is_among(key, "value default defaultValue default_value") => {
                    if depth == 0 {
                        self.strength
                    } else {
                        strength_of(1)
                    }
                }
                Some(key) if is_collection && !names::describes(key) => {
                    element_strength(self.name, strength_of(index))
                }
                // A keyword argument is judged by its own name.
                Some(_) => Strength::Weak,
                None => strength_of(index),
            };
            if is_collection && self.scanner.syntax == Syntax::Settings {
                self.bare_item(strength);
            }
            self.operand(strength, depth + 1)?;
            let separator = self.rest().chars().next()?;
            self.at += 1;
            if [')', ']', '}'].contains(&separator) {
                break;
            }
        }
        Some(())
    }

    /// Reads an item without quotes, which YAML allows in a list in brackets.
    fn bare_item(&mut self, strength: Strength) {
        let start = skip_blanks(self.text, self.at);
        if self.text[start..].starts_with(char::is_alphanumeric) {
            self.at = skip(self.text, start, |c| !",[]{}\n".contains(c));
            self.scanner.offer(
                start..start + self.text[start..self.at].trim_end().len(),
                strength,
                self.name,
            );
        }
    }

    /// Consumes the key of an entry, if one starts here.
    fn key(&mut self) -> Option<&'t str> {
        let (key, end) = match literals::starting_at(self.text, self.at) {
            Some(literal) => (literal.content, literal.end),
            None => {
                let start = self.at + usize::from(self.rest().starts_with(':'));
                let end = skip(self.text, start, is_identifier_char);
                (start..end, end)
            }
        };
        let sign = skip_blanks(self.text, end);
        let after = &self.text[sign..];
        if key.is_empty()
            || !after.starts_with([':', '='])
            || after.starts_with("::")
            || after.starts_with("==")
        {
            return None;
        }
        self.at = sign + if after.starts_with("=>") { 2 } else { 1 };
        Some(&self.text[key])
    }

    /// Reads up to the comma, the bracket or the line break that ends an operand.
    fn operand(&mut self, own: Strength, depth: usize) -> Option<()> {
        // This is the strength that a literal would have here. After a variable, a literal is only
        // a suffix or a key, until a fallback starts.
        let mut strength = own;
        let mut callee = "";
        let mut expects_value = true;
        let mut is_constructed = false;
        for _ in 0..MAX_TOKENS {
            self.at = skip_blanks(self.text, self.at);
            let rest = self.rest();
            let next = rest.chars().next()?;
            let called = std::mem::take(&mut callee);
            if let Some(literal) = literals::starting_at(self.text, self.at) {
                self.at = literal.end;
                self.offer_lines(literal.content, strength);
                expects_value = false;
            } else if let Some(words) = rest
                .strip_prefix("%w")
                .filter(|words| words.starts_with(['[', '(']))
            {
                self.word_list(within_word(words, 0).find([']', ')'])? + 2, strength);
                expects_value = false;
            } else if is_identifier_char(next) {
                let word = self.word();
                if is_among(word, "or else to") {
                    strength = own;
                    expects_value = true;
                } else if word == "if" && !expects_value {
                    strength = Strength::Weak;
                    expects_value = true;
                } else if is_among(word, STATEMENTS) || !expects_value && depth == 0 {
                    return None;
                } else if is_among(word, "new await") {
                    is_constructed = true;
                } else {
                    callee = word;
                    strength = Strength::Weak;
                    expects_value = false;
                }
            } else if ["||", "??", "?:"]
                .iter()
                .any(|fallback| rest.starts_with(fallback))
            {
                self.at += 2;
                strength = own;
                expects_value = true;
            } else if rest.starts_with("? ")
                || rest.starts_with(": ") && self.text[..self.at].ends_with(' ')
            {
                // Either branch of a condition is the value.
                self.at += 1;
                strength = own;
                expects_value = true;
            } else if self.leaves_value(!expects_value && !is_constructed) {
                return None;
            } else if rest.starts_with("//") || rest.starts_with("# ") {
                self.at += rest.find('\n')?;
            } else if ['(', '[', '{'].contains(&next) {
                let is_macro = called.is_empty() && self.text[..self.at].ends_with("vec!");
                let items = match next {
                    '(' if !called.is_empty() => arguments_of(called, own),
                    '[' if !called.is_empty() => ItemStrengths::all(Strength::Weak),
                    '{' => ItemStrengths::all(own),
                    _ => ItemStrengths::all(if is_macro { own } else { strength }),
                };
                self.items(
                    |index| if index == 0 { items.first } else { items.rest },
                    depth,
                    next != '(',
                )?;
                // The type in `[]byte(…)` follows its brackets.
                expects_value = self.rest().starts_with(is_identifier_char);
            } else if next == '\n' {
                let following = rest.trim_start();
                let goes_on = ["||", "?", ": ", "+", "."]
                    .iter()
                    .any(|sign| following.starts_with(sign));
                if !expects_value && !goes_on {
                    return Some(());
                }
                self.at = self.text.len() - following.len();
            } else if [',', ';', ')', ']', '}'].contains(&next) {
                return Some(());
            } else {
                self.at += if rest.starts_with("==") {
                    2
                } else {
                    next.len_utf8()
                };
                expects_value = true;
            }
        }
        None
    }

    /// Whether a function, a block or another assignment starts here, or a tag ends.
    fn leaves_value(&self, follows_operand: bool) -> bool {
        let rest = self.rest();
        // The brace of Go's `[]string{` has no blank before it.
        let opens_block =
            follows_operand && rest.starts_with('{') && self.text[..self.at].ends_with(' ');
        opens_block || rest.starts_with("/>") || rest.starts_with('=') && !rest.starts_with("==")
    }

    /// Consumes an identifier and its type arguments.
    fn word(&mut self) -> &'t str {
        let start = self.at;
        self.at = skip(self.text, start, is_identifier_char);
        let word = &self.text[start..self.at];
        if self.rest().starts_with('<') {
            self.at += pattern!(r"^<[\w, .<>]{0,60}>")
                .find(self.rest())
                .map_or(0, |arguments| arguments.end());
        }
        word
    }

    /// Reads Ruby's `%w[a b]`, whose closing bracket is `length` bytes ahead.
    fn word_list(&mut self, length: usize, strength: Strength) {
        let start = self.at + "%w[".len();
        for word in pattern!(r"\S+").find_iter(&self.text[start..self.at + length]) {
            self.scanner.offer(
                start + word.start()..start + word.end(),
                strength,
                self.name,
            );
        }
        self.at += length + 1;
    }

    /// A literal of several lines is masked line by line, so that each line keeps a mask of its
    /// own.
    fn offer_lines(&mut self, content: Range<usize>, strength: Strength) {
        if strength < Strength::Certain {
            return self.scanner.offer(content, strength, self.name);
        }
        let mut start = content.start;
        for line in self.text[content].split('\n') {
            if !line.starts_with("-----") || line.contains("\\n") {
                self.scanner
                    .offer(start..start + line.len(), strength, self.name);
            }
            start += line.len() + 1;
        }
    }
}

/// The strength of a value with a key of its own, in a map that is given to `name`.
///
/// `PASSWORDS` maps users to passwords, but the entries of `password` may as well describe a field
/// of a form.
pub(super) fn element_strength(name: &str, strength: Strength) -> Strength {
    let is_plural = names::words(name)
        .iter()
        .any(|word| is_among(word, "passwords secrets credentials creds keys tokens"));
    if is_plural {
        strength
    } else {
        strength.min(Strength::Likely)
    }
}

/// Judges which arguments of `callee` may be the secret.
fn arguments_of(callee: &str, strength: Strength) -> ItemStrengths {
    let words = names::words(callee);
    // `getString("name")` looks a value up, and `toString("hex")` is given a format.
    let takes_no_value =
        words.first().is_some_and(|first| is_among(first, "get to")) && callee != "GetBytes";
    if words.last().is_some_and(|last| is_among(last, WRAPPERS)) && !takes_no_value {
        // The second argument of `Buffer.from(…, "hex")` is an encoding, and that of `List.of(…)`
        // an element.
        let is_list = words.iter().any(|word| is_among(word, "of list set array"));
        ItemStrengths {
            first: strength,
            rest: if is_list { strength } else { Strength::Weak },
        }
    } else if words.iter().any(|word| is_among(word, LOOKUPS)) {
        ItemStrengths {
            first: Strength::Weak,
            rest: strength,
        }
    } else {
        ItemStrengths::all(Strength::Weak)
    }
}
