//! Tags and relinks every shader that Bevy ships, with WESL's own parser and printer in between.

use bevy::prelude::*;
use bevy::render::settings::WgpuSettings;
use wesl::syntax::TranslationUnit;
use wgsl_dbg::preprocess::Tokens;

use crate::relink::relink;
use crate::tags::SourceFile;

/// The path and text of each library shader.
fn bevys_shaders() -> Vec<(String, String)> {
    let mut app = App::new();
    let render_creation = WgpuSettings { backends: None, ..default() }.into();
    let plugins = DefaultPlugins.set(bevy::render::RenderPlugin { render_creation, ..default() });
    app.add_plugins(plugins.disable::<bevy::winit::WinitPlugin>().disable::<bevy::log::LogPlugin>());
    app.finish();
    for _ in 0..10_000 {
        app.update();
        let shaders = app.world().resource::<Assets<Shader>>();
        if shaders.len() >= 60 {
            return shaders.iter().map(|(_, it)| (it.path.clone(), it.source.as_str().to_owned())).collect();
        }
    }
    panic!("Bevy's shaders did not load");
}

fn words(text: &str) -> Vec<String> {
    let tokens = Tokens::new(text);
    (0..tokens.spans().len()).map(|index| tokens.get(index).to_owned()).collect()
}

#[test]
fn bevys_own_shaders_keep_their_tokens_and_get_their_lines_back() {
    let (mut names, mut misplaced) = (0, Vec::new());
    for (path, source) in bevys_shaders() {
        let parse = |text: &str| text.parse::<TranslationUnit>().unwrap_or_else(|error| panic!("{path}: {error}"));
        // Linking would make one name of each path.
        let print = |text: &str| parse(text).to_string().replace("::", "_");
        let files = [SourceFile::new(path.clone(), source.clone())];
        let Some((_, relinked)) = relink(&print(&files[0].tagged(0)), &files) else { continue };
        assert!(words(&relinked) == words(&print(&source)), "{path}");

        // Each name of a function that is called stands on the line that the markers give to it.
        let (lines, mut number): (Vec<_>, _) = (source.lines().collect(), None);
        for line in relinked.lines() {
            if let Some(marker) = line.strip_prefix("// dbg: line ") {
                number = marker.split(' ').next().unwrap().parse::<usize>().ok();
            } else if let Some(number) = number.as_mut().filter(|_| !line.starts_with("// dbg:")) {
                let words = words(line);
                let calls = words.windows(3).filter(|it| it[0] != "@" && it[2] == "(" && it[1].len() > 2);
                for call in calls {
                    names += 1;
                    if !lines.get(*number - 1).is_some_and(|it| it.replace("::", "_").contains(&call[1])) {
                        misplaced.push(format!("{path}:{number}: {}", call[1]));
                    }
                }
                *number += 1;
            }
        }
    }
    assert!(names > 1000 && misplaced.is_empty(), "{misplaced:#?}");
}
