//! Limits what a receiver can make us read. Without it, one that sends `100 Continue` without end
//! would keep a core busy until the timeout.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_util::client::legacy::connect::{Connected, Connection};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, ReadBuf};

const MAX_ANSWER_BYTES: usize = 64 * 1024;

/// A connection that fails once it has brought in too much since the last write.
#[derive(Debug)]
pub(super) struct Metered<T> {
    stream: T,
    read: usize,
    _counted: Arc<()>,
}

impl<T> Metered<T> {
    pub(super) fn new(stream: T, counted: Arc<()>) -> Self {
        Self { stream, read: 0, _counted: counted }
    }

    fn wrote(&mut self, result: io::Result<usize>) -> Poll<io::Result<usize>> {
        self.read = 0;
        Poll::Ready(result)
    }
}

impl<T: Read + Unpin> Read for Metered<T> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        mut into: ReadBufCursor<'_>,
    ) -> Poll<io::Result<()>> {
        if self.read >= MAX_ANSWER_BYTES {
            let message = format!("no final status within {MAX_ANSWER_BYTES} bytes");
            return Poll::Ready(Err(io::Error::other(message)));
        }
        // hyper's cursor does not tell how much was put into it, so the bytes pass through here.
        let mut bytes = [std::mem::MaybeUninit::uninit(); 8192];
        let room = into.remaining().min(bytes.len());
        let mut buffer = ReadBuf::uninit(&mut bytes[..room]);
        ready!(Pin::new(&mut TokioIo::new(&mut self.stream)).poll_read(context, &mut buffer))?;
        into.put_slice(buffer.filled());
        self.read += buffer.filled().len();
        Poll::Ready(Ok(()))
    }
}

impl<T: Write + Unpin> Write for Metered<T> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let result = ready!(Pin::new(&mut self.stream).poll_write(context, bytes));
        self.wrote(result)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let result = ready!(Pin::new(&mut self.stream).poll_write_vectored(context, slices));
        self.wrote(result)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

impl<T: Connection> Connection for Metered<T> {
    fn connected(&self) -> Connected {
        self.stream.connected()
    }
}
