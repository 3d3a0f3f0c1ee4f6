//! The words around a product's name, which are the same in every trade.

use std::collections::HashMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Says nothing about a product.
    Plain,
    /// Asks for a price, or whether something is sold.
    Asking,
    /// Tells of an earlier purchase.
    Past,
    Article,
    And,
    Comma,
    /// After a name, it starts what the thing is for.
    For,
    /// Starts something that is not asked about: my bike, per metre.
    Own,
    /// Makes an aside of what stands before it.
    Of,
    /// A thing of its own, except in `2 bags` and `a bag of`.
    Measure,
    /// Adds nothing to a name: `plywood sheets`.
    Form,
    /// Chooses between products, but names none.
    Quality,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    English,
    Swedish,
    Japanese,
    Unknown,
}

const ENGLISH: [(Kind, &str); 10] = [
    (
        Kind::Plain,
        "i we you he she it they me us them him this that these those there here is are was were be been am \
        being do does did done have has had having can could would will shall should may might must not no yes if so \
        but as at by from about than then also too just only still already again now today tomorrow soon currently \
        usually normally roughly approximately approx please pls kindly thanks thank hi hello hey dear regards cheers \
        what whats which when where who why how many m s d ll ve re t im id don doesn isn want wants wanted need needs \
        needed like love looking look wondering wonder wondered interested tell know let give send get getting got buy \
        buying purchase order ordering take see saw find found ask asking check confirm advise hoping hope thinking \
        think considering keen after come comes go going goes make say said offer offers provide supply new good nice \
        decent cheap cheapest best current latest usual same other another more extra few several each both all one \
        ones two three four five six seven eight nine ten twelve dozen couple question questions enquiry inquiry query \
        request info information details list quick left right away total altogether including excluding incl inc ex \
        vat tax pcs pc x qty quantity sku item items product products code ref fw fwd up out back really very possible \
        possibly maybe perhaps ok okay again next last week weekend month year days moment asap online instead yet \
        monday tuesday wednesday thursday friday saturday sunday gbp usd eur pounds dollars euros grab pick collect",
    ),
    (
        Kind::Asking,
        "much price prices priced pricing cost costs costing charge charges quote quotation rate rates sell \
        sells selling sold stock stocks stocked carry available availability",
    ),
    (Kind::Past, "bought purchased ordered received own owned"),
    (Kind::Article, "a an the some any your"),
    (Kind::And, "and or plus"),
    (Kind::For, "for with without of on in to"),
    (Kind::Own, "my our his her their per"),
    (
        Kind::Measure,
        "bag bags box boxes bottle bottles can cans tin tins jar jars roll rolls set sets bunch bunches \
        packet packets tub tubs case cases pallet pallets slice slices metre metres meter meters litre litres kilo \
        kilos length lengths unit units",
    ),
    (
        Kind::Form,
        "sheet sheets board boards loaf loaves pack packs piece pieces pair pairs size sizes model models \
        inch inches type types kind kinds colour color",
    ),
    (Kind::Quality, "black white red blue green yellow grey gray brown pink purple small medium large big xs xl xxl"),
];

const SWEDISH: [(Kind, &str); 10] = [
    (
        Kind::Plain,
        "jag vi ni du han hon de dem dom det den denna detta dessa där här mig oss er dig är var vara blir \
        bli har hade ha haft kan kunde skulle ska vill ville vilja får få finns fanns går gör göra inte ej ja nej om så \
        men som att av från än då också även bara redan igen nu idag imorgon snart just ungefär cirka ca gärna tack hej \
        hejsan mvh hälsningar vänliga vad va vilken vilket vilka när vem varför hur mycket många behöver behöva önskar \
        söker letar efter undrar intresserad intresserade veta ge skicka köpa köper beställa beställer beställning ta \
        tar se såg hitta fråga frågor förfrågan kolla tänkte funderar ny nya nytt bra billig billigaste bästa samma \
        annan andra mer fler flera två tre fyra fem sex sju åtta nio tio hemma inne kvar totalt inkl exkl moms st styck \
        stycken kr kronor sek antal artikel artikelnummer artnr art nr produkt sv ang angående gäller hos nästa vecka \
        veckan år dag måndag tisdag onsdag torsdag fredag lördag söndag fortfarande kanske möjligt ligger aktuellt",
    ),
    (
        Kind::Asking,
        "kostar kosta kostnad kostnaden pris priset priser priserna prisuppgift prisfråga prisförfrågan \
        prislista meterpris styckpris offert säljer lager lagerstatus lagersaldo sortiment sortimentet",
    ),
    (Kind::Past, "köpte köpt beställde fick"),
    (Kind::Article, "en ett någon något några era ert eran"),
    (Kind::And, "och eller samt"),
    (Kind::For, "för till med utan på åt"),
    (Kind::Own, "min mitt mina vår vårt våra hans hennes"),
    (
        Kind::Measure,
        "säck säckar påse påsar burk burkar flaska flaskor rulle rullar paket låda lådor löpmeter lpm \
        kvm kvadratmeter liter",
    ),
    (Kind::Form, "skiva skivor skivan skivorna bräda brädor par storlek storleken modell tum sort sorter"),
    (
        Kind::Quality,
        "svart svarta vit vitt vita röd rött röda blå blått blåa grön grönt gröna gul gult gula grå brun \
        rosa liten litet lilla små stor stort stora mellan",
    ),
];

const JAPANESE: [(Kind, &str); 7] = [
    (
        Kind::Plain,
        "教 願 致 頂 下 知 欲 探 買 思 伺 御 何 私 円 税 税込 税別 購入 注文 希望 検討 確認 質問 問 合 件 商品 御社 貴社 \
        貴店 現在 今 今日 本日 明日 予定 必要 可能 連絡 世話 様 品番 各 約 新品 頃 ください です ます いくら から まで など この その",
    ),
    (Kind::Asking, "価格 値段 料金 単価 金額 費用 代金 在庫 在庫状況 販売 取扱 扱 取 売 見積"),
    (Kind::And, "と や 及"),
    (Kind::Of, "の 用"),
    (Kind::Measure, "本 台 袋 箱 缶 束 冊 足 着 名 人 巻 杯"),
    (Kind::Form, "個 枚 点 厚 色 サイズ ミリ センチ インチ メートル タイプ"),
    (Kind::Quality, "黒 白 赤 青 緑 大 中 小 ブラック ホワイト レッド ブルー"),
];

static KINDS: LazyLock<HashMap<&str, (Kind, Language)>> = LazyLock::new(|| {
    let lists = [(&JAPANESE[..], Language::Japanese), (&SWEDISH, Language::Swedish), (&ENGLISH, Language::English)];
    let mut kinds = HashMap::new();
    for (list, language) in lists {
        for &(kind, words) in list {
            kinds.extend(words.split_whitespace().map(|word| (word, (kind, language))));
        }
    }
    kinds
});

/// With a known `language`, another's words are names like any other: a Swedish `tak`, an English `mitt`.
pub fn kind(word: &str, language: Language) -> Option<Kind> {
    match (KINDS.get(word), language) {
        (Some(_), Language::Swedish) if word == "i" => Some(Kind::For),
        (Some((_, Language::Swedish)), Language::English) => None,
        (found, _) => found.map(|(kind, _)| *kind),
    }
}

impl Language {
    pub fn of(folded: &str) -> Self {
        let count = |language| {
            let is_telling = |(kind, own): &(Kind, Language)| {
                *own == language && !matches!(kind, Kind::Measure | Kind::Form | Kind::Quality)
            };
            crate::strings::words(folded)
                .filter(|word| word.len() > 1 && KINDS.get(word).is_some_and(is_telling))
                .count()
        };
        match count(Self::English).cmp(&count(Self::Swedish)) {
            std::cmp::Ordering::Greater => Self::English,
            std::cmp::Ordering::Less => Self::Swedish,
            std::cmp::Ordering::Equal => Self::Unknown,
        }
    }

    pub fn endings(self) -> &'static [&'static str] {
        match self {
            Self::English => &["s", "es"],
            Self::Swedish => &["s", "a", "e", "t", "n", "en", "et", "ar", "er", "or", "na", "arna", "erna", "orna"],
            Self::Japanese | Self::Unknown => &["s", "es", "a", "e", "ar", "er", "or"],
        }
    }
}
