//! `#[derive(Param)]` and `#[derive(Output)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Error, Result};

use crate::attributes::settings;

pub(crate) fn param(item: &DeriveInput) -> Result<TokenStream> {
    let table = quote!(crate::api::table);
    let keys = ["number", "text", "words", "read", "ty", "optional"];
    let [number, text, words, read, ty, optional] = settings(&item.attrs, "param", keys)?;
    let (ty, parse, write) = match (number, text, words, read, ty) {
        (Some(range), None, None, None, None) => (
            quote!(#table::Type::Bounded(#range)),
            quote!(reader.number(#range).map(|number| Self(number as _))),
            Some(quote!(self.0)),
        ),
        (None, Some(bytes), None, None, None) => (
            quote!(#table::Type::Text(#bytes)),
            quote!(reader.text(#bytes).map(|text| Self(text.into()))),
            Some(quote!(self.0)),
        ),
        (None, None, Some(words), None, ty) => (
            ty.map_or(quote!(#table::Type::words(#words)), |ty| quote!(#ty)),
            quote!(reader.word(#words).map(Self)),
            Some(quote!(#table::word_for(#words, self.0))),
        ),
        (None, None, None, Some(read), Some(ty)) => {
            (quote!(#ty), quote!(#read(reader).map(Self)), None)
        }
        _ => {
            let message = "expected #[param(…)] with number, text, words, or read and ty";
            return Err(Error::new_spanned(&item.ident, message));
        }
    };
    let (ident, is_optional) = (&item.ident, optional.is_some());
    // A type that borrows from the arguments has their lifetime as its only generic parameter.
    let lifetime = item.generics.lifetimes().next().map(|_| quote!(<'a>));
    let output = write.map(|write| {
        quote! {
            impl #lifetime #table::Output for #ident #lifetime {
                fn ty() -> #table::Type {
                    #ty
                }

                fn into_value(self) -> #table::Value {
                    #write.into()
                }
            }
        }
    });
    Ok(quote! {
        impl<'a> #table::Param<'a> for #ident #lifetime {
            const IS_OPTIONAL: bool = #is_optional;

            fn ty() -> #table::Type {
                #ty
            }

            fn read(_: &#table::Call<'a>, reader: &#table::Reader<'a>) -> #table::Result<Self> {
                #parse
            }
        }

        #output
    })
}

pub(crate) fn output(item: &DeriveInput) -> Result<TokenStream> {
    let table = quote!(crate::api::table);
    let (ident, name) = (&item.ident, item.ident.to_string());
    let [ty] = settings(&item.attrs, "output", ["ty"])?;
    let ty = ty.map_or(quote!(#table::Type::Named(#name)), |ty| quote!(#ty));
    Ok(quote! {
        impl #table::Output for #ident {
            fn ty() -> #table::Type {
                #ty
            }

            fn into_value(self) -> #table::Value {
                self.0
            }
        }
    })
}
