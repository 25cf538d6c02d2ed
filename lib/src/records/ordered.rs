//! Threads whose results come back in the order of their jobs.
//!
//! Only a few jobs are under way at once, so memory stays flat however many there are.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    thread,
};

use anyhow::{Context, Result, anyhow};
use crossbeam_channel::{Sender, bounded, select, unbounded};

/// Room for the deepest nesting that a record may have, in an unoptimised build too.
const STACK_BYTES: usize = 8 << 20;

/// Takes a producer's jobs. It fails once nobody wants the results.
pub type Feed<'a, J> = &'a mut dyn FnMut(J) -> Result<()>;

/// Runs `work` on each job that `produce` feeds, and hands the results to `take` in order.
///
/// Each thread keeps a state made by `start`; all are returned at the end. The producer is not
/// waited for after an error, since it may be blocked on a silent pipe.
pub fn ordered<J: Send + 'static, R: Send + 'static, S: Send>(
    threads: usize,
    produce: impl FnOnce(Feed<'_, J>) -> Result<()> + Send + 'static,
    start: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, J) -> Result<R> + Sync,
    mut take: impl FnMut(R) -> Result<()>,
) -> Result<Vec<S>> {
    let (send_job, jobs) = unbounded::<(J, Sender<Result<R>>)>();
    let (send_turn, turns) = bounded(2 * threads + 2);
    let spawner = || thread::Builder::new().stack_size(STACK_BYTES);
    let producer = move || {
        guarded(|| {
            produce(&mut |job| {
                let (send_result, result) = bounded(1);
                let sent =
                    send_turn.send(result).is_ok() && send_job.send((job, send_result)).is_ok();
                sent.then_some(()).context("the run has stopped")
            })
        })
    };
    const NO_THREAD: &str = "cannot start a thread; try fewer --threads";
    let producer = spawner().spawn(producer).context(NO_THREAD)?;
    let (running, stopped) = bounded::<()>(0);
    let worker = || {
        let mut state = start();
        loop {
            let next = select! { recv(jobs) -> job => job.ok(), recv(stopped) -> _ => None };
            let Some((job, result)) = next else { return state };
            result.send(guarded(|| work(&mut state, job))).ok();
        }
    };
    thread::scope(|scope| {
        let running = running;
        let workers = (0..threads).map(|_| spawner().spawn_scoped(scope, worker));
        let workers = workers.collect::<Result<Vec<_>, _>>().context(NO_THREAD)?;
        for turn in turns {
            take(turn.recv()??)?;
        }
        producer.join().map_err(describe_panic)??;
        drop(running);
        workers.into_iter().map(|worker| worker.join().map_err(describe_panic)).collect()
    })
}

/// The same for jobs that are all known, and need no state.
pub fn map<J: Send + 'static, R: Send + 'static>(
    threads: usize,
    jobs: Vec<J>,
    work: impl Fn(J) -> Result<R> + Sync,
    mut take: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    if jobs.len() < 2 {
        return jobs.into_iter().try_for_each(|job| take(work(job)?));
    }
    let produce = move |feed: Feed<'_, _>| jobs.into_iter().try_for_each(feed);
    ordered(threads, produce, || (), |(), job| work(job), take).map(drop)
}

/// Turns a panic into an error: decoders panic on some damaged files.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(describe_panic)?
}

fn describe_panic(payload: Box<dyn std::any::Any + Send>) -> anyhow::Error {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    let cause = owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no details");
    anyhow!("the input is damaged, or probity has a fault ({cause})")
}
