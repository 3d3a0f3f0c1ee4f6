//! `mailbay plugin new`, from an empty folder to a plugin in service.

use std::fs;

use serde_json::json;

use crate::support::{Home, column, guests};

const MANUAL: &str = include_str!("../../docs/plugins.md");

#[test]
fn a_new_workflow_reaches_a_connected_client_without_a_grant() {
    let home = Home::new();
    home.write("Cargo.toml", "[workspace]\nmembers = []\n");
    home.run(&["plugin", "new", "hello", "--kind", "workflow"]).ok().says("cargo build --release");
    let component = guests::build_project(&home, "hello");
    home.run(&["plugin", "test", component.to_str().unwrap()])
        .ok()
        .says("Hello, example!")
        .says("\n1 passed, 0 failed, 0 skipped");
    let client = home.serve();
    assert!(!client.tool_names().contains(&"hello_greet".into()));

    home.install_plugin(&component, "hello.wasm");

    client.notification("notifications/tools/list_changed");
    // The test's greeting was counted in a store of its own.
    assert_eq!(client.ok("hello_greet", json!({"name": "Ann"})), json!({"greeting": "Hello, Ann!", "count": 1}));
    assert_eq!(client.err("hello_greet", json!({}))["code"], -32602);
}

#[test]
fn a_new_provider_passes_the_suite_until_it_is_broken() {
    let mut home = Home::new();
    home.run(&["plugin", "new", "postbox", "--kind", "provider"]).ok();
    let component = guests::build_project(&home, "postbox");
    let test = ["plugin", "test", component.to_str().unwrap()];
    home.run(&test).ok().says("ok    paging").says("\n14 passed, 0 failed, 13 skipped");

    home.install_plugin(&component, "postbox.wasm");
    home.set("EMAIL_POSTBOX_MINE_ADDRESS", "me@example.com").run(&["plugin", "allow", "postbox", "--yes"]).ok();
    let found = home.call("search_emails", json!({"from": "ada"})).unwrap();
    assert_eq!(column(&found["emails"], "subject"), ["Invoice overdue", "Welcome aboard"]);

    let source = fs::read_to_string(home.path().join("postbox/src/lib.rs")).unwrap();
    let source = source.replace("query.page(matches)", "Query { after: None, ..query }.page(matches)");
    home.write("postbox/src/lib.rs", source.replace("self.arrival < *moment", "self.arrival <= *moment"));
    guests::build_project(&home, "postbox");
    home.run(&test).failed().says("FAIL  paging").says("FAIL  `since`").says("\n12 passed, 2 failed");
}

#[test]
fn a_bad_name_or_an_existing_folder_is_refused() {
    let home = Home::new();
    let kept = home.write("taken/src/lib.rs", "mine");

    for name in ["my_plugin", "../up", "Hello", "9lives"] {
        home.run(&["plugin", "new", name, "--kind", "workflow"]).failed().says("lower-case letters and digits");
    }
    home.run(&["plugin", "new", "taken", "--kind", "workflow"]).failed().says("already exists");

    assert_eq!(fs::read_to_string(kept).unwrap(), "mine");
}

#[test]
fn the_manuals_examples_are_built() {
    let blocks = |language| MANUAL.split("```").filter_map(move |block| block.strip_prefix(language));
    let templates = [
        include_str!("../../plugins/templates/workflow/src/lib.rs"),
        include_str!("../../plugins/templates/provider/src/lib.rs"),
    ];
    let extractor = include_str!("../../plugins/templates/extractor/src/lib.rs").replace("myplugin", "notes");
    let mut excerpts =
        include_str!("../../docs/attachments.md").split("```").filter_map(|block| block.strip_prefix("rust\n"));
    assert!(excerpts.all(|excerpt| extractor.contains(excerpt)));
    let is_from_a_template = |block: &&str| templates.iter().any(|it| it.replace("myplugin", "hello").contains(*block));
    let own: Vec<_> = blocks("rust\n").filter(|block| !is_from_a_template(block)).collect();
    let [senders] = own[..] else { panic!("these examples are built by no test: {own:#?}") };

    let home = Home::new();
    home.run(&["plugin", "new", "senders"]).ok();
    home.write("senders/src/lib.rs", senders);
    let component = guests::build_project(&home, "senders");

    home.run(&["plugin", "test", component.to_str().unwrap()])
        .ok()
        .says("\n1 passed, 0 failed, 0 skipped")
        .says(".example>\":1");
}
