//! One walk through a parsed file, which finds what it loads and the expressions to rewrite.

use std::collections::HashMap;

use oxc::ast::AstKind;
use oxc::ast::ast::{
    AssignmentTargetPropertyIdentifier, CallExpression, Expression, IdentifierReference,
    ImportDeclarationSpecifier, ImportExpression, Statement, StringLiteral,
};
use oxc::ast_visit::Visit;
use oxc::semantic::{Scoping, SymbolId};
use oxc::span::{GetSpan, Span};

use super::LOADER;
use super::edits::{Edits, literal};
use super::syntax::Parsed;
use crate::module_request::{LiteralRequest, Need, RequestKind};

/// Packages expect a bundler to replace this.
pub(super) const NODE_ENV: &str = "process.env.NODE_ENV";

pub(super) struct Survey<'p> {
    /// One for each `import` or `export … from` statement, in order, and then the calls.
    pub dependencies: Vec<LiteralRequest>,
    pub edits: Edits,
    pub has_top_level_await: bool,
    /// The text between the expressions of each template literal.
    pub template_texts: Vec<Span>,
    pub first_decorator: Option<Span>,
    /// The expression that stands for each imported name.
    imported: HashMap<SymbolId, String>,
    source: &'p str,
    scoping: &'p Scoping,
    line_starts: Vec<usize>,
    /// How many of each enclose the node that is being visited.
    functions: usize,
    conditions: usize,
    tries: usize,
    module_lists: usize,
    /// The identifier that is about to be visited as a callee, or as a property's shorthand.
    callee: Option<Span>,
    shorthand: Option<Span>,
    statement_start: Option<u32>,
}

/// The variable that holds the namespace of a module's dependency.
pub(super) fn namespace(index: usize) -> String {
    format!("{LOADER}{index}")
}

pub(super) fn member(index: usize, name: &str) -> String {
    if oxc::syntax::identifier::is_identifier_name(name) {
        format!("{}.{name}", namespace(index))
    } else {
        format!("{}[{}]", namespace(index), literal(name))
    }
}

/// The module that a statement imports or exports from.
pub(super) fn source_of<'s, 'a>(statement: &'s Statement<'a>) -> Option<&'s StringLiteral<'a>> {
    match statement {
        Statement::ImportDeclaration(import) => Some(&import.source),
        Statement::ExportFromDeclaration(export) => Some(&export.source),
        Statement::ExportAllDeclaration(export) => Some(&export.source),
        _ => None,
    }
}

/// The name that a specifier imports, or `None` for the whole namespace.
pub(super) fn imported_name<'a>(specifier: &ImportDeclarationSpecifier<'a>) -> Option<&'a str> {
    match specifier {
        ImportDeclarationSpecifier::ImportSpecifier(named) => Some(named.imported.name().as_str()),
        ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some("default"),
        ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
    }
}

impl<'p> Survey<'p> {
    pub fn of(Parsed { program, scoping }: &'p Parsed) -> Self {
        let source = program.source_text;
        let mut survey = Self {
            dependencies: Vec::new(),
            edits: Edits::default(),
            has_top_level_await: false,
            template_texts: Vec::new(),
            first_decorator: None,
            imported: HashMap::new(),
            source,
            scoping,
            line_starts: source.match_indices('\n').map(|(at, _)| at + 1).collect(),
            functions: 0,
            conditions: 0,
            tries: 0,
            module_lists: 0,
            callee: None,
            shorthand: None,
            statement_start: None,
        };
        program
            .body
            .iter()
            .for_each(|statement| survey.note_import(statement));
        survey.visit_program(program);
        survey
    }

    /// The expression that reads an identifier, if it is imported.
    pub fn imported(&self, identifier: &IdentifierReference) -> Option<&String> {
        self.imported.get(&self.symbol(identifier)?)
    }

    fn symbol(&self, identifier: &IdentifierReference) -> Option<SymbolId> {
        let reference = identifier.reference_id.get()?;
        self.scoping.get_reference(reference).symbol_id()
    }

    fn is_global(&self, expression: &Expression, name: &str) -> bool {
        matches!(expression, Expression::Identifier(identifier)
            if identifier.name == name && self.symbol(identifier).is_none())
    }

    fn note_import(&mut self, statement: &Statement) {
        let Some(source) = source_of(statement) else {
            return;
        };
        let index = self.dependencies.len();
        self.depend_on(
            &source.value,
            source.span,
            RequestKind::Import,
            Need::Always,
        );
        if let Statement::ImportDeclaration(import) = statement {
            for specifier in import.specifiers.iter().flatten() {
                let name = imported_name(specifier);
                let read = name.map_or_else(|| namespace(index), |name| member(index, name));
                self.imported.insert(specifier.local().symbol_id(), read);
            }
        }
    }

    fn depend_on(&mut self, request: &str, span: Span, kind: RequestKind, need: Need) {
        let is_passed = |&start: &usize| start <= span.start as usize;
        self.dependencies.push(LiteralRequest {
            request: request.to_owned(),
            kind,
            line: self.line_starts.partition_point(is_passed) as u32 + 1,
            need,
        });
    }

    fn note_call(&mut self, argument: &Expression, span: Span, kind: RequestKind) {
        let request = match argument.without_parentheses() {
            Expression::StringLiteral(text) => Some(text.value),
            Expression::TemplateLiteral(template) => template.single_quasi(),
            _ => None,
        };
        let need = if self.tries > 0 {
            Need::Optional
        } else if self.functions + self.conditions > 0 || kind == RequestKind::Import {
            Need::Sometimes
        } else {
            Need::Always
        };
        if let Some(request) = request {
            self.depend_on(&request, span, kind, need);
        }
    }

    fn enter_call(&mut self, call: &CallExpression) {
        self.callee = Some(call.callee.without_parentheses().span());
        if self.is_global(&call.callee, "require")
            && let Some(argument) = call
                .arguments
                .first()
                .and_then(|first| first.as_expression())
        {
            self.note_call(argument, call.span, RequestKind::Require);
        }
    }

    fn enter_import_call(&mut self, call: &ImportExpression) {
        let keyword = Span::sized(call.span.start, "import".len() as u32);
        self.edits.replace(keyword, format!("{LOADER}.import"));
        self.note_call(&call.source, call.span, RequestKind::Import);
    }

    fn rewrite_identifier(&mut self, identifier: &IdentifierReference) {
        let Some(read) = self.imported(identifier).filter(|_| self.module_lists == 0) else {
            return;
        };
        let span = identifier.span;
        let text = if self.shorthand == Some(span) {
            format!("{}: {read}", identifier.name)
        } else if self.callee != Some(span) {
            read.clone()
        } else if self.statement_start == Some(span.start) {
            // A statement that began with a bracket would continue one that has no semicolon.
            format!("0, (0, {read})")
        } else {
            // The comma keeps the namespace from becoming `this`.
            format!("(0, {read})")
        };
        self.edits.replace(span, text);
    }

    /// The count of enclosing nodes that this one belongs to.
    fn counter(&mut self, kind: AstKind) -> Option<&mut usize> {
        Some(match kind {
            AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) => &mut self.functions,
            AstKind::TryStatement(_) => &mut self.tries,
            AstKind::ExportNamedDeclaration(_) => &mut self.module_lists,
            AstKind::IfStatement(_)
            | AstKind::SwitchStatement(_)
            | AstKind::ConditionalExpression(_)
            | AstKind::LogicalExpression(_)
            | AstKind::ChainExpression(_)
            | AstKind::AssignmentPattern(_)
            | AstKind::PropertyDefinition(_)
            | AstKind::ForStatement(_)
            | AstKind::ForInStatement(_)
            | AstKind::ForOfStatement(_)
            | AstKind::WhileStatement(_) => &mut self.conditions,
            AstKind::AssignmentExpression(assignment) if assignment.operator.is_logical() => {
                &mut self.conditions
            }
            _ => return None,
        })
    }
}

impl<'a> Visit<'a> for Survey<'_> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        if let Some(count) = self.counter(kind) {
            *count += 1;
        }
        let is_top_level = self.functions == 0;
        match kind {
            AstKind::IdentifierReference(identifier) => self.rewrite_identifier(identifier),
            AstKind::CallExpression(call) => self.enter_call(call),
            AstKind::ImportExpression(call) => self.enter_import_call(call),
            AstKind::ImportMeta(meta) => self.edits.replace(meta.span, format!("{LOADER}.meta")),
            AstKind::TaggedTemplateExpression(tagged) => self.callee = Some(tagged.tag.span()),
            AstKind::ExpressionStatement(statement) => {
                self.statement_start = Some(statement.span.start);
            }
            AstKind::ObjectProperty(property) if property.shorthand => {
                self.shorthand = Some(property.value.span());
            }
            AstKind::AssignmentTargetPropertyIdentifier(AssignmentTargetPropertyIdentifier {
                binding,
                ..
            }) => self.shorthand = Some(binding.span),
            AstKind::StaticMemberExpression(read)
                if read.span.source_text(self.source) == NODE_ENV =>
            {
                if let Expression::StaticMemberExpression(env) = &read.object
                    && self.is_global(&env.object, "process")
                {
                    self.edits.replace(env.span, format!("{LOADER}.env"));
                }
            }
            AstKind::AwaitExpression(_) => self.has_top_level_await |= is_top_level,
            AstKind::ForOfStatement(each) => {
                self.has_top_level_await |= is_top_level && each.r#await
            }
            AstKind::VariableDeclaration(declaration) => {
                self.has_top_level_await |= is_top_level && declaration.kind.is_await();
            }
            // What follows a `return` at the top level may never run.
            AstKind::ReturnStatement(_) if is_top_level => self.conditions += 1,
            AstKind::TemplateElement(text) => self.template_texts.push(text.span),
            AstKind::Decorator(decorator) => _ = self.first_decorator.get_or_insert(decorator.span),
            _ => {}
        }
    }

    fn leave_node(&mut self, kind: AstKind<'a>) {
        if let Some(count) = self.counter(kind) {
            *count -= 1;
        }
    }
}
