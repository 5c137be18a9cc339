//! Tells V8 what each verifier holds. It would otherwise see small objects, and let them pile up.

use napi::bindgen_prelude::ObjectFinalize;
use napi::{Env, Result};
use napi_derive::napi;

use crate::verifier::Verifier;

const VERIFIER_BYTES: i64 = 2048;

/// To be called once for each new `Verifier`.
#[napi(catch_unwind)]
pub fn count_verifier(env: &Env) -> Result<()> {
    env.adjust_external_memory(VERIFIER_BYTES).map(drop)
}

impl ObjectFinalize for Verifier {
    fn finalize(self, env: Env) -> Result<()> {
        env.adjust_external_memory(-VERIFIER_BYTES).map(drop)
    }
}
