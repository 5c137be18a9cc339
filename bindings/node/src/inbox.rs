//! An inbox's SQLite file. It has threads of its own, since handlers can use up libuv's.

use std::sync::OnceLock;
use std::sync::mpsc::{Sender, channel};

use hookstamp_js::inbox::query::{InboxQuery, InboxReply};
use hookstamp_store::{SqliteInbox, Watch};
use napi::bindgen_prelude::{Function, Object};
use napi::threadsafe_function::ThreadsafeFunctionCallMode;
use napi::{Env, Result};
use napi_derive::napi;

use crate::sqlite::to_js;

type Errand = Box<dyn FnOnce() + Send>;

#[napi]
#[derive(Debug)]
pub struct InboxFile {
    file: SqliteInbox,
    /// For saving, for looking and for workers, so that none waits in line behind another.
    threads: [OnceLock<Sender<Errand>>; 3],
}

#[napi]
impl InboxFile {
    #[napi(constructor, catch_unwind)]
    pub fn new(path: String) -> Result<Self> {
        Ok(Self { file: SqliteInbox::open(path).map_err(to_js)?, threads: Default::default() })
    }

    #[napi(catch_unwind, ts_return_type = "Promise<InboxReply>")]
    pub fn run<'env>(&self, env: &'env Env, query: &mut InboxQuery) -> Result<Object<'env>> {
        let query = query.take().ok_or_else(|| to_js("a query can be run only once"))?;
        let lane = if query.is_promised() { 0 } else { 1 + usize::from(query.is_read_only()) };
        let thread = self.threads[lane].get_or_init(start_thread);
        let ((reply, promise), file) = (env.create_deferred()?, self.file.clone());
        let errand = move || match file.run(&query) {
            Ok(rows) => reply.resolve(move |_| Ok(InboxReply::from(rows))),
            Err(error) => reply.reject(to_js(error)),
        };
        thread.send(Box::new(errand)).map_err(to_js)?;
        Ok(promise)
    }

    /// Calls `report` whenever a process on this host may have saved.
    #[napi(catch_unwind, ts_args_type = "report: () => void")]
    pub fn watch(&self, report: Function<(), ()>) -> Result<InboxWatch> {
        // One call that is waiting stands for any number of saves.
        let report = report.build_threadsafe_function::<()>().weak::<true>();
        let report = report.max_queue_size::<1>().build()?;
        let watch = self.file.watch(move || {
            report.call((), ThreadsafeFunctionCallMode::NonBlocking);
        });
        Ok(InboxWatch(Some(watch.map_err(to_js)?)))
    }
}

/// It ends when its sender is dropped.
fn start_thread() -> Sender<Errand> {
    let (sender, errands) = channel::<Errand>();
    std::thread::spawn(move || errands.into_iter().for_each(|errand| errand()));
    sender
}

#[napi]
#[derive(Debug)]
pub struct InboxWatch(Option<Watch>);

#[napi]
impl InboxWatch {
    #[napi(catch_unwind)]
    pub fn close(&mut self) {
        self.0 = None;
    }
}
