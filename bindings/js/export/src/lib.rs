//! Attributes that stand for napi-rs's in the addon and for wasm-bindgen's in WebAssembly, so that
//! each operation is written once. They convert nothing themselves.

use heck::ToLowerCamelCase;
use proc_macro::TokenStream;
use quote::quote;
use syn::{Ident, ImplItem, Item, Meta, Path, parse_macro_input, parse_quote};

/// Exports a function, a struct as a class, or every method of an `impl`. `new` is the constructor.
#[proc_macro_attribute]
pub fn export(_: TokenStream, item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item as Item);
    let addon = marked(item.clone(), parse_quote!(napi_derive::napi), for_addon);
    let wasm = marked(item, parse_quote!(wasm_bindgen::prelude::wasm_bindgen), for_wasm);
    quote! {
        #[cfg(not(target_family = "wasm"))]
        #addon
        #[cfg(target_family = "wasm")]
        #wasm
    }
    .into()
}

/// Exports a struct that JavaScript receives as a plain object, with `null` for `None`.
#[proc_macro_attribute]
pub fn record(_: TokenStream, item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item as Item);
    quote! {
        #[cfg(not(target_family = "wasm"))]
        #[napi_derive::napi(object, object_from_js = false, use_nullable = true)]
        #item
        #[cfg(target_family = "wasm")]
        #[derive(serde::Serialize, tsify::Tsify)]
        #[serde(rename_all = "camelCase")]
        #[tsify(into_wasm_abi, missing_as_null)]
        #item
    }
    .into()
}

fn marked(mut item: Item, tool: Path, options: fn(&Ident) -> Vec<Meta>) -> Item {
    match &mut item {
        Item::Fn(function) => {
            let options = options(&function.sig.ident);
            function.attrs.insert(0, parse_quote!(#[#tool(#(#options),*)]));
        }
        Item::Struct(class) => class.attrs.insert(0, parse_quote!(#[#tool])),
        Item::Impl(block) => {
            block.attrs.insert(0, parse_quote!(#[#tool]));
            // Inside an `impl`, both tools look for their bare name.
            let name = tool.segments.last();
            for member in &mut block.items {
                if let ImplItem::Fn(method) = member {
                    let options = options(&method.sig.ident);
                    method.attrs.push(parse_quote!(#[#name(#(#options),*)]));
                }
            }
        }
        _ => panic!("only a function, a struct or an impl can be exported"),
    }
    item
}

fn for_addon(name: &Ident) -> Vec<Meta> {
    let constructor = (name == "new").then(|| parse_quote!(constructor));
    constructor.into_iter().chain([parse_quote!(catch_unwind)]).collect()
}

fn for_wasm(name: &Ident) -> Vec<Meta> {
    let js_name = name.to_string().to_lower_camel_case();
    vec![if name == "new" { parse_quote!(constructor) } else { parse_quote!(js_name = #js_name) }]
}
