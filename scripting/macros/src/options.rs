//! `#[derive(Options)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Result, Type};

use crate::attributes::{doc, script_name, settings};

pub(crate) fn expand(item: &DeriveInput) -> Result<TokenStream> {
    let table = quote!(crate::api::table);
    let Data::Struct(data) = &item.data else {
        return Err(Error::new_spanned(&item.ident, "expected a struct"));
    };
    let (mut names, mut described, mut parsed, mut defaults) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for field in &data.fields {
        let (Some(ident), ty) = (&field.ident, &field.ty) else {
            return Err(Error::new_spanned(field, "expected a named field"));
        };
        let (name, doc) = (script_name(&field.attrs, ident), doc(&field.attrs));
        let kind = quote!(<#ty as #table::Param>::ty());
        let read = quote!(fields.optional(#name, |field| #table::Param::read(call, field))?);
        if let [Some(default)] = settings(&field.attrs, "field", ["default"])? {
            let default = quote!(#ty((#default).into()));
            let shown = quote!(#table::Output::into_value(#default));
            described.push(quote!(.or(#name, #kind, #shown, #doc)));
            parsed.push(quote!(#ident: #read.unwrap_or_else(|| #default)));
            defaults.push(quote!(#ident: #default));
        } else if !is_option(ty) {
            described.push(quote!(.required(#name, #kind, #doc)));
            parsed.push(quote!(#ident: #table::Param::read(call, &fields.field(#name))?));
        } else {
            described.push(quote!(.optional(#name, #kind, #doc)));
            parsed.push(quote!(#ident: #read));
            defaults.push(quote!(#ident: None));
        }
        names.push(name);
    }
    let (ident, name, doc) = (&item.ident, item.ident.to_string(), doc(&item.attrs));
    let ty = match settings(&item.attrs, "options", ["inline"])? {
        [Some(_)] => quote!(#table::Type::Object(<Self as #table::Options>::shape().fields)),
        [None] => quote!(#table::Type::Named(#name)),
    };
    let default = (defaults.len() == names.len()).then(|| {
        quote! {
            impl Default for #ident {
                fn default() -> Self {
                    Self { #(#defaults),* }
                }
            }
        }
    });
    Ok(quote! {
        impl #table::Options for #ident {
            const NAMES: &[&str] = &[#(#names),*];

            fn shape() -> #table::Shape {
                #table::Shape::new(#name, #doc) #(#described)*
            }

            fn from_fields<'a>(call: &#table::Call<'a>, fields: &#table::Object<'a>) -> #table::Result<Self> {
                Ok(Self { #(#parsed),* })
            }
        }

        impl<'a> #table::Param<'a> for #ident {
            fn ty() -> #table::Type {
                #ty
            }

            fn read(call: &#table::Call<'a>, reader: &#table::Reader<'a>) -> #table::Result<Self> {
                <Self as #table::Options>::read_object(call, reader)
            }
        }

        #default
    })
}

/// A field that is not an `Option` and has no default must be given.
fn is_option(ty: &Type) -> bool {
    matches!(ty, Type::Path(ty) if ty.path.segments.last().is_some_and(|last| last.ident == "Option"))
}
