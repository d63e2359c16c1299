//! Finds what a failed call was meant to call. QuickJS says only "not a function", and places the
//! error at the last name in the call or its arguments.

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::Expression;
use oxc::ast_visit::Visit;
use oxc::span::GetSpan;

use super::syntax::{self, Goal};

/// The name that a call calls.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Callee {
    /// The function's name, without the object that it belongs to.
    pub name: String,
    /// The line that the name is on.
    pub line: u32,
}

struct Search<'s> {
    code: &'s str,
    offset: u32,
    found: Vec<Callee>,
}

/// The calls whose name or arguments hold this byte, outermost first.
pub(super) fn around(code: &str, offset: u32) -> Vec<Callee> {
    let allocator = Allocator::default();
    let mut search = Search {
        code,
        offset,
        found: Vec::new(),
    };
    if let Ok(parsed) = syntax::parse(&allocator, code, Goal::Detect) {
        search.visit_program(&parsed.program);
    }
    search.found
}

impl<'a> Visit<'a> for Search<'_> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        if !(node.span().start..node.span().end).contains(&self.offset) {
            return;
        }
        match node {
            // A function's code doesn't run as part of the calls around it.
            AstKind::Function(_) | AstKind::ArrowFunctionExpression(_)
                if node.span().start < self.offset =>
            {
                self.found.clear();
            }
            AstKind::CallExpression(call) => {
                if let Some((name, start)) = name_of(&call.callee)
                    && start <= self.offset
                {
                    let line = syntax::position(self.code, start).line;
                    self.found.push(Callee {
                        name: name.to_owned(),
                        line,
                    });
                }
            }
            _ => {}
        }
    }
}

/// The name, and where it starts.
fn name_of<'a>(callee: &'a Expression) -> Option<(&'a str, u32)> {
    match callee.without_parentheses() {
        Expression::Identifier(name) => Some((&name.name, name.span.start)),
        Expression::StaticMemberExpression(member) => {
            Some((&member.property.name, member.property.span.start))
        }
        Expression::PrivateFieldExpression(member) => {
            Some((&member.field.name, member.field.span.start))
        }
        // Bundlers call an imported function as `(0, module.name)()`.
        Expression::SequenceExpression(sequence) => name_of(sequence.expressions.last()?),
        _ => None,
    }
}
