//! `--watch` looks again and again, which works as well on a network share or a bucket as on a disk.

use std::{
    collections::{HashMap, HashSet},
    time::{Duration, Instant},
};

use anyhow::Result;

use crate::{
    commands::process::Job,
    inputs::{File, Obstacle, Sources, mark},
};

/// A long listing is followed by a longer rest, so that a large bucket is not listed without end.
const REST_PER_LISTING: u32 = 4;
const RETRY_AFTER: Duration = Duration::from_secs(30);

/// Ends only with an error, such as that it was interrupted.
pub async fn watch(job: &mut Job<'_>, mut sources: Sources, settle: Duration) -> Result<()> {
    let (crew, output) = (job.crew().await?, job.output);
    let mut watch = Watch::default();
    job.is_brief = true;
    crew.beside(async {
        output
            .note(format_args!("watching for files that stay the same for {} s; interrupt to stop", settle.as_secs()));
        let mut complaint = None;
        loop {
            let began = Instant::now();
            let listed = sources.list().await;
            let rest = (settle / 2).max(began.elapsed() * REST_PER_LISTING);
            match async { watch.take(job, &mut sources, listed?, settle).await }.await {
                // Nobody is left to read the output.
                Err(error) if error.is::<std::io::Error>() => return Err(error),
                Err(error) if complaint.replace(error.to_string()) != complaint => {
                    output.error(format_args!("{error}; still watching"));
                }
                Err(_) => {}
                Ok(()) => complaint = None,
            }
            tokio::time::sleep(rest).await;
        }
    })
    .await
}

#[derive(Default)]
struct Watch {
    ages: Ages,
    /// The marks of the inputs that have been dealt with.
    handled: HashSet<u64>,
    /// Of all the files, when they were last gone through.
    state: Option<u64>,
    retry_at: Option<Instant>,
}

impl Watch {
    /// Sends what has settled, and is new or is described anew.
    async fn take(
        &mut self,
        job: &mut Job<'_>,
        sources: &mut Sources,
        mut files: Vec<File>,
        settle: Duration,
    ) -> Result<()> {
        self.ages.hold_back(&mut files, settle, Instant::now());
        let state = files.iter().fold(0, |state, file| mark((state, file.mark(), &file.obstacle)));
        let is_due = self.retry_at.take_if(|at| *at <= Instant::now()).is_some();
        if self.state == Some(state) && !is_due {
            return Ok(());
        }
        self.state = None;
        let inputs = sources.describe(files, job.output).await?;
        let marks = HashMap::<usize, u64>::from_iter(inputs.leaders().map(|at| (at, inputs.input(at).mark())));
        let new = Vec::from_iter(inputs.leaders().filter(|at| !self.handled.contains(&marks[at])));
        let put_off = job.send(inputs, new).await?.put_off;
        self.handled = marks.into_iter().filter(|(at, _)| !put_off.contains(at)).map(|(_, mark)| mark).collect();
        self.retry_at = (!put_off.is_empty()).then(|| Instant::now() + RETRY_AFTER);
        self.state = Some(state);
        Ok(())
    }
}

/// When each version of each file was first seen. That is by this machine's clock, as a file's own may be another's.
#[derive(Default)]
struct Ages(HashMap<u64, Instant>);

impl Ages {
    fn hold_back(&mut self, files: &mut [File], settle: Duration, now: Instant) {
        let earlier = std::mem::take(&mut self.0);
        for file in files.iter_mut().filter(|file| file.version.is_some()) {
            let since = earlier.get(&file.mark()).copied().unwrap_or(now);
            self.0.insert(file.mark(), since);
            if now - since < settle {
                file.obstacle = Some(Obstacle::Unsettled);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{fs, io::Write};

    use super::*;
    use crate::inputs::Version;

    #[test]
    fn a_file_is_held_back_until_it_has_stayed_the_same() {
        let (mut growing, mut ages, start) = (tempfile::NamedTempFile::new().unwrap(), Ages::default(), Instant::now());
        for (second, grows, is_held) in
            [(0, true, true), (9, false, true), (11, true, true), (20, false, true), (21, false, false)]
        {
            growing.write_all(if grows { b"more" } else { b"" }).unwrap();
            let version = fs::metadata(growing.path()).map(|it| Version::of(&it));
            let mut files = [File::new(growing.path().into(), None, version)];
            ages.hold_back(&mut files, Duration::from_secs(10), start + Duration::from_secs(second));
            assert_eq!(files[0].obstacle.is_some(), is_held, "at {second} s");
        }
    }
}
