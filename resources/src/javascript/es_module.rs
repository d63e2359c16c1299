//! Rewrites an ES module as a generator function, beside a list of what it imports.
//!
//! The loader runs the generator in two steps. The first only hands over a getter for each export,
//! so modules in a cycle can call each other's functions before either has run. The second runs the
//! module's code. Each use of an imported name reads the other module's getter, so bindings are live.

use oxc::ast::ast::{
    Declaration, ExportDefaultDeclaration, ExportDefaultDeclarationKind, ModuleExportName,
    Statement,
};
use oxc::span::{GetSpan, Span};

use super::edits::literal;
use super::survey::{Survey, imported_name, member, namespace, source_of};
use super::syntax::Parsed;
use super::{CompiledModule, LOADER};

struct Rewriter<'p> {
    survey: Survey<'p>,
    /// The description of each `import` or `export … from`, as a JavaScript object.
    imports: Vec<String>,
    /// Each export's name and getter, as a JavaScript array.
    exports: Vec<String>,
    /// Statements that run in the first step.
    preamble: String,
}

pub(super) fn compile(parsed: &Parsed, survey: Survey) -> CompiledModule {
    let mut rewriter = Rewriter {
        survey,
        imports: Vec::new(),
        exports: Vec::new(),
        preamble: String::new(),
    };
    for statement in &parsed.program.body {
        if source_of(statement).is_some() {
            rewriter.rewrite_import(statement);
        } else {
            rewriter.rewrite_export(statement);
        }
    }
    let is_async = rewriter.survey.has_top_level_await;
    let sites: Vec<_> = (0..rewriter.imports.len()).map(import_site).collect();
    // The outer function holds the loader's names, so that the module can declare its own `require`.
    let start = format!(
        "({{ imports: [{}], isAsync: {is_async}, instantiate: ({LOADER}, require) => \
         {}function* ({LOADER}Declare) {{ 'use strict'; {} {LOADER}Declare([{}], [{}]); yield;",
        rewriter.imports.join(", "),
        if is_async { "async " } else { "" },
        rewriter.preamble,
        rewriter.exports.join(", "),
        sites.join(", "),
    );
    (rewriter.survey.edits).apply(start, parsed.program.source_text, "\n} })")
}

/// The function that takes an `import` statement's place. The loader works through it, so that an
/// error's trace has the statement's line.
fn import_site(index: usize) -> String {
    format!("{LOADER}Import{index}")
}

impl Rewriter<'_> {
    fn export(&mut self, name: &str, read: &str) {
        self.exports
            .push(format!("[{}, () => {read}]", literal(name)));
    }

    /// The semicolon ends an earlier statement that has none.
    fn remove(&mut self, span: Span) {
        self.survey.edits.replace(span, ";");
    }

    fn rewrite_import(&mut self, statement: &Statement) {
        let (index, mut names, mut exports_all) = (self.imports.len(), Vec::new(), false);
        match statement {
            Statement::ImportDeclaration(import) => {
                let specifiers = import.specifiers.iter().flatten();
                names.extend(specifiers.filter_map(imported_name).map(literal));
            }
            Statement::ExportFromDeclaration(export) => {
                for specifier in &export.specifiers {
                    let name = specifier.local.name();
                    names.push(literal(&name));
                    self.export(&specifier.exported.name(), &member(index, &name));
                }
            }
            Statement::ExportAllDeclaration(export) => match &export.exported {
                Some(name) => self.export(&name.name(), &namespace(index)),
                None => exports_all = true,
            },
            _ => {}
        }

        self.imports.push(format!(
            "{{ request: {}, names: [{}], exportsAll: {exports_all} }}",
            literal(&self.survey.dependencies[index].request),
            names.join(", "),
        ));
        let (site, namespace) = (import_site(index), namespace(index));
        let text = format!(";var {namespace}; function {site}(step) {{ {namespace} = step(); }}");
        self.survey.edits.replace(statement.span(), text);
    }

    fn rewrite_export(&mut self, statement: &Statement) {
        match statement {
            Statement::ExportNamedDeclaration(export) => {
                for specifier in &export.specifiers {
                    let imported = match &specifier.local {
                        ModuleExportName::IdentifierReference(local) => self.survey.imported(local),
                        _ => None,
                    };
                    let read = imported
                        .cloned()
                        .unwrap_or_else(|| specifier.local.name().to_string());
                    self.export(&specifier.exported.name(), &read);
                }
                self.remove(export.span);
            }
            Statement::ExportDeclaration(export) => {
                let declared: Vec<_> = match &export.declaration {
                    Declaration::VariableDeclaration(variables) => (variables.declarations.iter())
                        .flat_map(|variable| variable.id.get_binding_identifiers())
                        .collect(),
                    other => other.id().into_iter().collect(),
                };
                for identifier in declared {
                    self.export(&identifier.name, &identifier.name);
                }
                self.remove(Span::sized(export.span.start, "export".len() as u32));
            }
            Statement::ExportDefaultDeclaration(export) => self.rewrite_default(export),
            _ => {}
        }
    }

    fn rewrite_default(&mut self, export: &ExportDefaultDeclaration) {
        let value = export.declaration.span();
        let keywords = Span::new(export.span.start, value.start.max(export.span.start));
        let anonymous = format!("{LOADER}Default");
        let declared = match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.id.as_ref(),
            ExportDefaultDeclarationKind::ClassDeclaration(class) => class.id.as_ref(),
            _ => None,
        };
        self.export(
            "default",
            declared.map_or(&anonymous, |id| id.name.as_str()),
        );
        if declared.is_some() {
            self.remove(keywords);
        } else if let ExportDefaultDeclarationKind::FunctionDeclaration(function) =
            &export.declaration
        {
            // It stays a declaration, so that it is hoisted.
            self.remove(keywords);
            self.survey
                .edits
                .insert(function.params.span.start, format!(" {anonymous}"));
            self.preamble = format!("{LOADER}.nameDefault({anonymous});");
        } else {
            // As a property's value, a class or a function gets the name "default".
            let edits = &mut self.survey.edits;
            edits.replace(keywords, format!(";const {anonymous} = {{ default: "));
            edits.insert(value.end, " }.default;");
        }
    }
}
