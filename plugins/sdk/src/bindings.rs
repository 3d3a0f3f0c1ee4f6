//! Generated glue. Each exported interface has a world of its own here, so that a plugin exports
//! only the abilities that it has.

pub mod imports {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package mailbay:sdk;
            world imports {
                import mailbay:plugin/host@1.0.0;
                import mailbay:plugin/store@1.0.0;
                import mailbay:plugin/cache@1.0.0;
                import mailbay:plugin/http@1.0.0;
                import mailbay:plugin/socket@1.0.0;
                import mailbay:plugin/commit@1.0.0;
                import mailbay:plugin/messages@1.0.0;
                import mailbay:plugin/mail@1.0.0;
                import mailbay:plugin/model@1.0.0;
            }",
        world: "mailbay:sdk/imports",
        generate_all,
        generate_unused_types: true,
        additional_derives: [PartialEq, Eq],
    });
}

macro_rules! exported {
    ($module:ident, $export:literal, $world:literal, $source:literal $(, $used:literal => $at:ident)*) => {
        pub mod $module {
            wit_bindgen::generate!({
                path: "../../wit",
                inline: $source,
                world: $world,
                generate_all,
                pub_export_macro: true,
                export_macro_name: $export,
                with: { $($used: crate::bindings::imports::mailbay::plugin::$at,)* },
            });
        }
    };
}

exported!(base, "export_plugin", "mailbay:sdk/base",
    "package mailbay:sdk; world base { export mailbay:plugin/plugin@1.0.0; }",
    "mailbay:plugin/types@1.0.0" => types);
exported!(mailbox, "export_mailbox", "mailbay:sdk/mailbox",
    "package mailbay:sdk; world mailbox { export mailbay:plugin/mailbox@1.0.0; }",
    "mailbay:plugin/types@1.0.0" => types, "mailbay:plugin/messages@1.0.0" => messages);
exported!(index, "export_index", "mailbay:sdk/index",
    "package mailbay:sdk; world index { export mailbay:plugin/index@1.0.0; }",
    "mailbay:plugin/types@1.0.0" => types, "mailbay:plugin/messages@1.0.0" => messages);
exported!(threads, "export_threads", "mailbay:sdk/threads",
    "package mailbay:sdk; world threads { export mailbay:plugin/threads@1.0.0; }",
    "mailbay:plugin/types@1.0.0" => types, "mailbay:plugin/messages@1.0.0" => messages);
exported!(organise, "export_organise", "mailbay:sdk/organise",
    "package mailbay:sdk; world organise { export mailbay:plugin/organise@1.0.0; }",
    "mailbay:plugin/types@1.0.0" => types);
exported!(drafts, "export_drafts", "mailbay:sdk/drafts",
    "package mailbay:sdk; world drafts { export mailbay:plugin/drafts@1.0.0; }",
    "mailbay:plugin/types@1.0.0" => types);
exported!(send, "export_send", "mailbay:sdk/send",
    "package mailbay:sdk; world send { export mailbay:plugin/send@1.0.0; }",
    "mailbay:plugin/types@1.0.0" => types);
exported!(changes, "export_changes", "mailbay:sdk/changes",
    "package mailbay:sdk; world changes { export mailbay:plugin/changes@1.0.0; }",
    "mailbay:plugin/types@1.0.0" => types, "mailbay:plugin/messages@1.0.0" => messages);
exported!(push, "export_push", "mailbay:sdk/push",
    "package mailbay:sdk; world push { export mailbay:plugin/push@1.0.0; }",
    "mailbay:plugin/types@1.0.0" => types);
exported!(wake, "export_wake", "mailbay:sdk/wake",
    "package mailbay:sdk; world wake { export mailbay:plugin/wake@1.0.0; }",
    "mailbay:plugin/types@1.0.0" => types);
exported!(tools, "export_tools", "mailbay:sdk/tools",
    "package mailbay:sdk;
    world tools {
        export mailbay:plugin/tools@1.0.0;
        export mailbay:plugin/documents@1.0.0;
        export mailbay:plugin/starter@1.0.0;
        export mailbay:plugin/commands@1.0.0;
    }",
    "mailbay:plugin/types@1.0.0" => types);
exported!(extract, "export_extract", "mailbay:sdk/extract",
    "package mailbay:sdk; world extract { export mailbay:plugin/extract@1.0.0; }",
    "mailbay:plugin/types@1.0.0" => types);
exported!(aliases, "export_aliases", "mailbay:sdk/aliases",
    "package mailbay:sdk; world aliases { export mailbay:plugin/aliases@1.0.0; }",
    "mailbay:plugin/types@1.0.0" => types);
exported!(folder_changes, "export_folder_changes", "mailbay:sdk/folder-changes",
    "package mailbay:sdk; world folder-changes { export mailbay:plugin/folder-changes@1.0.0; }",
    "mailbay:plugin/types@1.0.0" => types);
exported!(invitations, "export_invitations", "mailbay:sdk/invitations",
    "package mailbay:sdk; world invitations { export mailbay:plugin/invitations@1.0.0; }",
    "mailbay:plugin/types@1.0.0" => types);
