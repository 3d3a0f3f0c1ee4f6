//! Lets a running server notice changed plugins, grants and settings without being called.

use std::sync::Arc;
use std::time::Duration;

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;

use super::App;
use crate::error::{Error, Result};
use crate::os::ensure_folder;

/// A copy is many writes, and the file is of no use before the last.
const SETTLING_TIME: Duration = Duration::from_millis(100);

impl App {
    /// Watches until the process ends, and logs each problem when it first appears.
    pub fn watch(self: &Arc<Self>) {
        let changed = Arc::new(Notify::new());
        let app = self.clone();
        tokio::spawn(async move {
            let _watcher = app.start_watcher(changed.clone()).map_err(|error| tracing::warn!("{error}"));
            let mut logged = Vec::new();
            loop {
                for path in app.library.scan() {
                    let (app, changed) = (app.clone(), changed.clone());
                    tokio::spawn(async move {
                        app.library.reload(&path).await;
                        changed.notify_one();
                    });
                }
                app.rebuild().await;
                let problems = app.snapshot().await.problems();
                problems
                    .iter()
                    .filter(|problem| !logged.contains(*problem))
                    .for_each(|problem| tracing::warn!("{problem}"));
                logged = problems;

                changed.notified().await;
                tokio::time::sleep(SETTLING_TIME).await;
            }
        });
    }

    fn start_watcher(&self, changed: Arc<Notify>) -> Result<RecommendedWatcher> {
        let (plugins, configs, env_file) = (self.home.plugins(), self.home.configs(), self.source.file(&self.home));
        ensure_folder(&plugins).and_then(|()| ensure_folder(&configs))?;
        // Editors replace a file rather than write to it, so the `.env` file is watched through its folder.
        let env_folder = env_file.parent().unwrap_or(self.home.root()).to_owned();
        let concerns_us = [plugins.clone(), configs.clone(), env_file];
        let on_event = move |event: notify::Result<notify::Event>| {
            let is_ours = |path: &std::path::PathBuf| concerns_us.iter().any(|ours| path.starts_with(ours));
            if event.is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(is_ours)) {
                changed.notify_one();
            }
        };
        let start = || {
            let mut watcher = notify::recommended_watcher(on_event)?;
            watcher.watch(&plugins, RecursiveMode::NonRecursive)?;
            watcher.watch(&configs, RecursiveMode::Recursive)?;
            watcher.watch(&env_folder, RecursiveMode::NonRecursive).map(|()| watcher)
        };
        start()
            .map_err(|error: notify::Error| Error::other(format!("Plugin files load at the next start only: {error}.")))
    }
}
