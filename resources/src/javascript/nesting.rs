//! Refuses a file that is nested too deeply, before oxc's recursive parser can overflow the stack.
//!
//! Brackets are not the only nesting: `!!!a`, `a + b + c` and `if … else if …` are deep trees too. So
//! each operator or keyword counts as a level until its statement or list item ends.

use super::syntax::position;
use crate::problem::TextError;

const MAX_BRACKETS: usize = 1_000;
const MAX_LEVELS: usize = 10_000;

/// What the last token was, which decides whether a slash starts a regular expression.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Operand,
    Operator,
    Dot,
    /// A keyword such as `if`, whose brackets are followed by a statement.
    Control,
    /// A semicolon or a closing brace.
    End,
}

/// The file, or the inside of one pair of brackets.
#[derive(Default)]
struct Group {
    is_template: bool,
    follows_control: bool,
    /// The levels that last until the statement ends, and those that a comma ends too.
    in_statement: usize,
    in_item: usize,
    /// The most levels that it has had, and the most that a group inside it has had.
    most: usize,
    most_inside: usize,
}

struct Scanner<'a> {
    source: &'a [u8],
    at: usize,
    last: Last,
    is_new_line: bool,
    group: Group,
    outer: Vec<Group>,
    /// The levels that are open in the outer groups.
    outer_levels: usize,
}

pub(super) fn check(source: &str) -> Result<(), TextError> {
    let mut scanner = Scanner {
        source: source.as_bytes(),
        at: 0,
        last: Last::End,
        is_new_line: true,
        group: Group::default(),
        outer: Vec::new(),
        outer_levels: 0,
    };
    while let Some(byte) = scanner.take() {
        scanner.token(byte);
        let group = &mut scanner.group;
        group.most = group.most.max(group.in_statement + group.in_item);
        if scanner.outer.len() > MAX_BRACKETS
            || scanner.outer_levels + group.most + group.most_inside > MAX_LEVELS
        {
            return Err(position(source, scanner.at as u32).error(format!(
                "this is nested too deeply: the limits are {MAX_BRACKETS} brackets and \
                 {MAX_LEVELS} operators in one statement; split it up"
            )));
        }
    }
    Ok(())
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'#' | b'\\' | 0x80..)
}

impl Scanner<'_> {
    fn peek(&self) -> Option<u8> {
        self.source.get(self.at).copied()
    }

    fn take(&mut self) -> Option<u8> {
        self.peek().inspect(|_| self.at += 1)
    }

    fn skip_while(&mut self, test: impl Fn(u8) -> bool) {
        while self.peek().is_some_and(&test) {
            self.at += 1;
        }
    }

    fn token(&mut self, byte: u8) {
        self.last = match (byte, self.peek()) {
            (b'\n', _) => return self.is_new_line = true,
            (..=b' ', _) => return,
            (b'/', Some(b'/')) | (b'#', Some(b'!')) => {
                return self.skip_while(|byte| byte != b'\n');
            }
            (b'/', Some(b'*')) => {
                let rest = &self.source[self.at + 1..];
                let end = rest.windows(2).position(|pair| pair == b"*/");
                return self.at += end.map_or(rest.len(), |end| end + 2) + 1;
            }
            (b'/', _) if self.last != Last::Operand => self.quoted(byte),
            (b'"' | b'\'', _) => self.quoted(byte),
            (b'`', _) => {
                self.group.in_item += usize::from(self.last == Last::Operand);
                self.template()
            }
            (b'(' | b'[' | b'{', _) => {
                self.group.in_item += usize::from(byte != b'{');
                self.open(false)
            }
            (b')' | b']' | b'}', _) => self.close(byte),
            (b';', _) => {
                self.group.in_item = 0;
                Last::End
            }
            (b',', _) => {
                self.group.in_item = 0;
                Last::Operator
            }
            // A comma doesn't end `A<B, A<B, …`.
            (b'<', _) => {
                self.group.in_statement += 1;
                Last::Operator
            }
            _ if is_in_word(byte) => self.word(),
            (_, next) => {
                self.group.in_item += 1;
                let is_doubled = matches!(byte, b'+' | b'-') && next == Some(byte);
                self.at += usize::from(is_doubled);
                match byte {
                    b'.' => Last::Dot,
                    // `a++` and TypeScript's `a!` are still operands.
                    _ if self.last == Last::Operand && (is_doubled || byte == b'!') => {
                        Last::Operand
                    }
                    _ => Last::Operator,
                }
            }
        };
        self.is_new_line = false;
    }

    fn word(&mut self) -> Last {
        let start = self.at - 1;
        self.skip_while(is_in_word);
        let word = &self.source[start..self.at];
        let (last, continues) = match word {
            _ if self.last == Last::Dot => return Last::Operand,
            b"else" => (Last::Operator, true),
            b"in" | b"instanceof" | b"as" | b"satisfies" | b"extends" => (Last::Operator, true),
            b"if" | b"for" | b"while" | b"with" => (Last::Control, false),
            b"await" if self.last == Last::Control => (Last::Control, true),
            b"await" | b"case" | b"delete" | b"do" | b"keyof" | b"new" | b"of" | b"readonly"
            | b"return" | b"throw" | b"typeof" | b"void" | b"yield" => (Last::Operator, false),
            _ => (Last::Operand, false),
        };
        let has_ended = self.last == Last::End || (self.is_new_line && self.last == Last::Operand);
        let group = &mut self.group;
        if has_ended && !continues {
            (group.in_statement, group.in_item) = (0, 0);
        }
        if last == Last::Control || matches!(word, b"do" | b"else") {
            group.in_statement += 1;
        } else if last == Last::Operator || self.last == Last::Operand {
            group.in_item += 1;
        }
        last
    }

    /// Skips a string or a regular expression. Neither can pass the end of its line.
    fn quoted(&mut self, quote: u8) -> Last {
        let mut is_in_class = false;
        while let Some(byte) = self.take() {
            match byte {
                b'\\' => _ = self.take(),
                b'[' | b']' if quote == b'/' => is_in_class = byte == b'[',
                b'\n' => break,
                _ if byte == quote && !is_in_class => break,
                _ => {}
            }
        }
        Last::Operand
    }

    /// Skips a template's text, up to its end or its next expression.
    fn template(&mut self) -> Last {
        while let Some(byte) = self.take() {
            match (byte, self.peek()) {
                (b'\\', _) => _ = self.take(),
                (b'`', _) => break,
                (b'$', Some(b'{')) => {
                    self.at += 1;
                    return self.open(true);
                }
                _ => {}
            }
        }
        Last::Operand
    }

    fn open(&mut self, is_template: bool) -> Last {
        let inner = Group {
            is_template,
            follows_control: self.last == Last::Control,
            ..Group::default()
        };
        self.outer_levels += self.group.in_statement + self.group.in_item;
        self.outer.push(std::mem::replace(&mut self.group, inner));
        Last::Operator
    }

    fn close(&mut self, bracket: u8) -> Last {
        let Some(outer) = self.outer.pop() else {
            return Last::Operand;
        };
        let inner = std::mem::replace(&mut self.group, outer);
        self.outer_levels -= self.group.in_statement + self.group.in_item;
        self.group.most_inside = self.group.most_inside.max(inner.most + inner.most_inside);
        match bracket {
            b'}' if inner.is_template => self.template(),
            b'}' => Last::End,
            _ if inner.follows_control => Last::Operator,
            _ => Last::Operand,
        }
    }
}
