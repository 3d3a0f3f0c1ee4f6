//! Generated from the WIT. The world here joins every interface; a plugin has only some of them.

wasmtime::component::bindgen!({
    path: "wit",
    inline: "package mailbay:host;
        world everything {
            include mailbay:plugin/provider@1.0.0;
            include mailbay:plugin/provider-index@1.0.0;
            include mailbay:plugin/provider-threads@1.0.0;
            include mailbay:plugin/provider-organise@1.0.0;
            include mailbay:plugin/provider-drafts@1.0.0;
            include mailbay:plugin/provider-send@1.0.0;
            include mailbay:plugin/provider-changes@1.0.0;
            include mailbay:plugin/provider-push@1.0.0;
            include mailbay:plugin/provider-aliases@1.0.0;
            include mailbay:plugin/provider-folder-changes@1.0.0;
            include mailbay:plugin/extractor-invitations@1.0.0;
            include mailbay:plugin/workflow-commands@1.0.0;
            include mailbay:plugin/workflow-wake@1.0.0;
            include mailbay:plugin/workflow@1.0.0;
            include mailbay:plugin/workflow-documents@1.0.0;
            include mailbay:plugin/workflow-starter@1.0.0;
            export mailbay:plugin/extract@1.0.0;
        }",
    world: "mailbay:host/everything",
    imports: { default: async },
    exports: { default: async },
    additional_derives: [serde::Serialize, serde::Deserialize],
});
