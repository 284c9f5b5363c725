//! Independent jobs, one on each thread, whose results arrive in order.

use std::collections::BTreeMap;
use std::sync::{Mutex, mpsc};

/// Runs `work` on each job, on as many threads as the current pool has, and shows the results to `sink` in order.
///
/// The jobs are drawn one at a time, so making the next may take work of its own while the others run. A job has one
/// thread to itself, or several if jobs are few. After the first error of `sink`, each thread ends with the job that it has in hand.
pub fn for_each<Job, Done: Send, Error>(
    jobs: impl Iterator<Item = Job> + Send,
    work: impl Fn(Job) -> Done + Sync,
    mut sink: impl FnMut(Done) -> Result<(), Error>,
) -> Result<(), Error> {
    let threads = rayon::current_num_threads();
    let workers = jobs.size_hint().1.map_or(threads, |count| count.clamp(1, threads));
    let (jobs, work) = (&Mutex::new(jobs.fuse().enumerate()), &work);
    std::thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for sender in vec![sender; workers] {
            let serve = move || {
                let next = || jobs.lock().ok()?.next();
                while next().is_some_and(|(index, job)| sender.send((index, work(job))).is_ok()) {}
            };
            // In a pool of its own, a job's pruning does not compete for the other threads.
            let alone = move || rayon::ThreadPoolBuilder::new().num_threads(threads / workers).build();
            scope.spawn(move || alone().expect("a thread can be started").install(serve));
        }
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (index, done) in results {
            early.insert(index, done);
            while let Some(done) = early.remove(&due) {
                sink(done)?;
                due += 1;
            }
        }
        Ok(())
    })
}

/// The results of `work` on each job, in order.
pub fn map<Job, Done: Send>(jobs: impl Iterator<Item = Job> + Send, work: impl Fn(Job) -> Done + Sync) -> Vec<Done> {
    let mut results = Vec::new();
    let Ok(()) = for_each(jobs, work, |done| {
        results.push(done);
        Ok::<_, std::convert::Infallible>(())
    });
    results
}
