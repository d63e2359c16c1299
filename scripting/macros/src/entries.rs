//! `#[api]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::ParseStream;
use syn::{
    Error, FnArg, ImplItem, ImplItemFn, ItemImpl, MetaNameValue, Pat, PatType, Result, ReturnType,
};

use crate::attributes::{doc, script_name};

/// Parses the attribute's own argument, such as `class = "kcds.world.Prop"`.
pub(crate) fn parse_group(input: ParseStream) -> Result<Option<MetaNameValue>> {
    (!input.is_empty()).then(|| input.parse()).transpose()
}

pub(crate) fn expand(group: Option<MetaNameValue>, mut block: ItemImpl) -> Result<TokenStream> {
    let mut entries = Vec::new();
    for item in &mut block.items {
        if let ImplItem::Fn(function) = item {
            entries.push(entry(function)?);
        }
    }
    let table = quote!(crate::api::table);
    let doc = doc(&block.attrs);
    block.items.push(ImplItem::Verbatim(match group {
        Some(MetaNameValue { path, value, .. }) => quote! {
            pub(super) fn group() -> #table::Group {
                #table::Group::#path(#value, #doc).with(vec![#(#entries),*])
            }
        },
        None => quote! {
            pub(super) fn entries() -> Vec<#table::Entry> {
                vec![#(#entries),*]
            }
        },
    }));
    Ok(quote!(#block))
}

/// The `Kind` that an attribute stands for, if it is one of ours.
fn kind_of(attribute: &syn::Attribute) -> Option<TokenStream> {
    match attribute.path().get_ident()?.to_string().as_str() {
        "constructor" => Some(quote!(Constructor)),
        "method" => Some(quote!(Method)),
        "mutator" => Some(quote!(Mutator)),
        "getter" => Some(quote!(Getter)),
        "setter" => Some(quote!(Setter)),
        _ => None,
    }
}

/// An expression for the function's `Entry`. It also takes our attributes off the function.
fn entry(function: &mut ImplItemFn) -> Result<TokenStream> {
    let (attributes, signature) = (&mut function.attrs, &function.sig);
    let (ident, table) = (&signature.ident, quote!(crate::api::table));
    let kind = attributes
        .iter()
        .find_map(kind_of)
        .unwrap_or(quote!(Function));
    let is_setter = attributes
        .iter()
        .any(|found| found.path().is_ident("setter"));
    let (name, doc) = match ident.to_string().strip_prefix("assign_") {
        Some(property) if is_setter => (
            script_name(attributes, &syn::parse_str(property)?),
            String::new(),
        ),
        _ if is_setter => {
            return Err(Error::new_spanned(
                ident,
                "name a setter `assign_<property>`",
            ));
        }
        _ => (script_name(attributes, ident), doc(attributes)),
    };
    if doc.is_empty() && !is_setter {
        return Err(Error::new_spanned(
            ident,
            "an entry needs a doc comment for scripters",
        ));
    }
    attributes.retain(|found| kind_of(found).is_none() && !found.path().is_ident("name"));

    // Each Rust parameter gives an expression for its value. A script's also gives its description.
    let (mut values, mut parameters) = (Vec::new(), Vec::new());
    for input in &signature.inputs {
        let FnArg::Typed(PatType { pat, ty, .. }) = input else {
            return Err(Error::new_spanned(input, "take the object as `this`"));
        };
        let Pat::Ident(pattern) = &**pat else {
            return Err(Error::new_spanned(pat, "a parameter needs a plain name"));
        };
        let (name, index) = (script_name(&[], &pattern.ident), parameters.len());
        match name.as_str() {
            "call" => values.push(quote!(call)),
            "this" => values.push(quote!(<#ty as #table::Receiver>::of(call)?)),
            _ => {
                values.push(quote!(<#ty as #table::Arguments>::take(call, #index, #name)?));
                parameters.push(quote!(<#ty as #table::Arguments>::describe(#name)));
            }
        }
    }
    let result = match &signature.output {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, ty) => quote!(#ty),
    };
    Ok(quote! {
        #table::Entry::new(
            #table::Kind::#kind,
            #name,
            #doc,
            vec![#(#parameters),*],
            <#result as #table::Outcome>::ty(),
            |#[allow(unused_variables)] call| #table::Outcome::into_result(Self::#ident(#(#values),*)),
        )
    })
}
