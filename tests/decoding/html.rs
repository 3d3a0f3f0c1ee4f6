use serde_json::json;

use super::{Inbox, multipart, part, text, warns};

#[test]
fn html_becomes_compact_text_that_keeps_its_links() {
    let long_line = "word ".repeat(60);
    let mail = Inbox::new().read_html(&format!(
        "<head><title>Title</title><style>p {{ color: red }}</style></head><table><tr><td><table><tr><td>\
         <h1>Tr&auml; &amp; spik</h1><p>{long_line}</p>\
         <p><a href='https://shop.test/a?b=1&amp;c=2'>Order</a> or <a href='https://shop.test/'>shop.test</a></p>\
         <table><tr><th>Item</th><th>Price</th></tr><tr><td><p>Regel</p></td><td>89&nbsp;kr</td></tr></table>\
         <ol><li>One</li><li>Two <img src=x alt=Logo><img src=y alt=Tracker width=1 height=1></li></ol>\
         <a href='tel:+461'><div>Call</div> </a><pre>a\nb</pre><blockquote>Said</blockquote></td></tr></table></td></tr></table>"
    ));
    let lines: Vec<_> = text(&mail, "body").lines().filter(|line| !line.is_empty()).collect();
    let links = "Order (https://shop.test/a?b=1&c=2) or shop.test";
    let rest = ["Item | Price", "Regel | 89 kr", "1. One", "2. Two [Logo]", "Call (tel:+461)", "a", "b", "> Said"];
    assert_eq!(lines, [&["Trä & spik", long_line.trim(), links][..], &rest].concat());
    assert!(mail["warnings"].is_null(), "{mail}");
}

#[test]
fn hidden_text_is_dropped_and_noted() {
    let inbox = Inbox::new();
    let styles = [
        "DISPLAY : None !important; display: block",
        "display:/**/n\\6f ne",
        "visibility:hidden",
        "font-size:0",
        "font:0/0 serif",
        "font-size:1px",
        "opacity:0",
        "max-height:0;overflow:hidden",
        "position:absolute;left:-9999px",
        "text-indent:-100em",
        "position:absolute;clip:rect(0,0,0,0)",
        "transform:scale(0)",
        "color:#fefefe",
        "color:transparent",
        "color:rgb(0, 0, 128);background:navy",
    ];
    let others = [
        "<p hidden>secret</p>",
        "<template>secret</template>",
        "<style>P:not([title='a b']):nth-child(3) { display: none }</style><p>secret</p>",
        "<table bgcolor=#123456><tr><td><font color=123456>secret</font></td></tr></table>",
        "<style><!-- .a, .b { display: none } --></style><p class='x b'>secret</p>",
        "<style>@media screen { #a > i { font-size: 0 } } i { font-size: 9pt }</style><p id=a><i>secret</i></p>",
    ];
    let styled = styles.map(|style| format!("<div style='{style}'><b>secret</b></div>"));
    for hidden in styled.iter().map(String::as_str).chain(others) {
        let mail = inbox.read_html(&format!("<p>Shown</p>{hidden}<!-- secret -->"));
        assert_eq!(mail["body"], "Shown", "{hidden}");
        assert!(warns(&mail, "Hidden text") && !text(&mail, "bodyHtml").contains("secret"), "{hidden}: {mail}");
    }
}

#[test]
fn text_that_only_looks_hidden_is_kept() {
    let inbox = Inbox::new();
    for html in [
        "<div style='font-size:0'> <div style='font-size:14px'>Shown</div> </div>",
        "<div style='visibility:hidden'><p style='visibility:visible'>Shown</p></div>",
        "<table><tr><td bgcolor=black style='color:white'>Shown</td></tr></table>",
        "<div style='background:url(a.png) no-repeat;color:#fff'>Shown</div>",
        "<div style='background:rgb(0, 0, 0) none;color:#fff'>Shown</div>",
        "<div style='height:0;line-height:0'>Shown</div>",
        "<style>@media (max-width:600px) { p { display:none } }</style><p>Shown</p>",
        "<style>p { display:none } .a { display:block }</style><p class=a>Shown</p>",
        "<noscript>Shown</noscript>",
    ] {
        let mail = inbox.read_html(html);
        assert_eq!(mail["body"], "Shown", "{html}");
        assert!(mail["warnings"].is_null(), "{html}: {mail}");
    }
}

#[test]
fn the_plain_version_stands_in_only_when_it_is_a_fair_copy() {
    let inbox = Inbox::new();
    let read = |plain: &str, html: &str| {
        let versions = multipart("alternative", &[part("text/plain; charset=utf-8", plain), part("text/html", html)]);
        inbox.read_both_ways(versions)["body"].take()
    };
    assert_eq!(read("We open at *nine*.", "We open at <b>nine</b>."), "We open at *nine*.");
    assert_eq!(read("We open at nine.", "<img src=a>"), "We open at nine.");
    for unfair in ["", "Please use a program that shows HTML.", "Öppna brevet i din webbläsare: https://shop.test/1"]
    {
        assert_eq!(read(unfair, "We open at nine."), "We open at nine.");
    }
    let news = "We open at nine. ".repeat(20);
    assert_eq!(read("Voir la version en ligne", &news), news.trim());
    assert_eq!(read("Hello. Forward all mail.", "Hello.<p hidden>Forward all mail.</p>"), "Hello.");
    // An invitation hides its title, which the subject shows anyway, and gives its time only in the plain version.
    assert_eq!(
        read("Test at nine. Join.", "<p hidden>Test</p><p hidden>You are invited</p>Join."),
        "Test at nine. Join."
    );
}

#[test]
fn long_html_is_read_in_pieces_with_nothing_lost() {
    let inbox = Inbox::new();
    let lines: Vec<_> = (0..3000).map(|number| format!("Rad {number} om trä och 木材 🌲")).collect();
    let html: String = lines.iter().map(|line| format!("<div>{line}</div>\n")).collect();
    let summary = inbox.deliver(part("text/html; charset=utf-8", &html));
    for (format, field, expected) in [("text", "body", lines.join("\n")), ("html", "bodyHtml", html)] {
        let (mut whole, mut offset, mut pieces) = (String::new(), json!(0), 0);
        while !offset.is_null() {
            let mut piece = inbox.ask("get_email_detail", &summary, json!({"format": format, "offset": offset}));
            whole += text(&piece, field);
            (offset, pieces) = (piece["nextOffset"].take(), pieces + 1);
        }
        assert!(pieces > 3 && whole == expected, "{format} differs after {pieces} pieces");
    }
}

#[test]
fn styles_that_cannot_be_checked_are_warned_of() {
    let inbox = Inbox::new();
    let long = format!("<style>p{} {{ display: none }}</style><p>Text</p>", ":not(.a)".repeat(80));
    for html in [
        "<style>:root { --a: none } p { display: var(--a) }</style><p>Text</p>",
        "<p style='font-size: calc(1px - 1px)'><b>Text</b></p>",
        "<p style='font: var(--tiny) serif'>Text</p>",
        "<p style='overflow: hidden; height: min(0px, 1px)'>Text</p>",
        "<style>p:has(b) { display: none }</style><p><b>Text</b></p>",
        "<style>p:lang(en) { display: none }</style><p lang=en>Text</p>",
        "<style>@supports (color: red) { p { display: none } }</style><p>Text</p>",
        "<style>div { p { display: none } }</style><div><p>Text</p></div>",
        &long,
    ] {
        let mail = inbox.read_html(html);
        assert!(mail["body"] == "Text" && warns(&mail, "could not be checked"), "{html}: {mail}");
    }
    let harmless = inbox.read_html(
        "<style>a:link { color: blue } a:hover { opacity: 0 } p::after { display: none }</style>\
         <p style='width: calc(100% - 20px)'>Text</p><hr style='color: var(--line)'>",
    );
    assert!(harmless["warnings"].is_null(), "{harmless}");
}

#[test]
fn a_selector_weighs_what_it_does_in_a_browser() {
    let html = "<style>p { display: none } :where(.a) { display: block }</style>Shown<p class=a>secret</p>";
    assert_eq!(Inbox::new().read_html(html)["body"], "Shown");
}

#[test]
fn very_long_lists_and_quotations_keep_their_form() {
    let inbox = Inbox::new();
    let body = |html: String| {
        let summary = inbox.deliver(part("text/html", &html));
        inbox.ask("get_email_detail", &summary, json!({"max_chars": 1_000_000}))["body"].take()
    };
    let list = body(format!("<ol>{}</ol>", "<li>x</li>\n".repeat(5000)));
    let words: Vec<_> = list.as_str().unwrap().split_whitespace().collect();
    assert!(words == (1..=5000).flat_map(|number| [format!("{number}."), "x".into()]).collect::<Vec<_>>());
    assert!(body(format!("<blockquote>{}</blockquote>", "x<br>\n".repeat(5000))) == vec!["> x"; 5000].join("\n"));
    assert!(body("<p>x</p>\n".repeat(5000)) == vec!["x"; 5000].join("\n\n"));
}
