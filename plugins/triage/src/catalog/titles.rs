//! What a column's title says. Each list has the surest title first.

use super::price::{self, CURRENCIES};
use crate::strings;

pub const NAME: &str = "name,namn,product name,item name,produktnamn,artikelnamn,商品名,品名,製品名,title,product title,\
    product,products,produkt,benämning,vara,item,items,article,artikel,service,treatment,tjänst,behandling,商品,品目,名称,\
    名前,メニュー,メニュー名,description,item description,product description,beskrivning";
pub const PRICE: &str = "price,pris,価格,販売価格,variant price,regular price,selling price,sales price,retail price,\
    our price,unit price,price each,försäljningspris,utpris,ordinarie pris,styckpris,à pris,a pris,apris,単価,売価,値段,\
    料金,通常価格,本体価格,list price,listpris,retail,rrp,msrp,定価,rate,fee,金額";
pub const SALE_PRICE: &str = "sale price,special price,offer price,discounted price,reapris,rea pris,kampanjpris,\
    extrapris,セール価格,特価";
pub const UNIT: &str = "unit,enhet,単位,units,uom,unit of measure,per,sold by";
pub const DIMENSION: &str = "dimension,dimensions";
pub const VARIANT: &str = "size,sizes,storlek,mått,サイズ,寸法,規格,容量,colour,color,färg,色,カラー,variant,option,\
    option1 value,option2 value,option3 value";
pub const SKU: &str = "sku,variant sku,product code,item code,stock code,item number,item no,part number,part no,\
    article number,art no,artikelnummer,artikelnr,artnr,art nr,品番,商品コード,商品番号,型番,code";
pub const STOCK: &str = "stock,variant inventory qty,inventory quantity,stock level,stock quantity,qty in stock,\
    inventory,on hand,lagersaldo,lager,saldo,在庫,在庫数,in stock,i lager,stock status,lagerstatus,availability";
pub const CURRENCY: &str = "currency,valuta,通貨";

const PRICE_WORDS: [&str; 4] = ["price", "pris", "価格", "単価"];
/// Of prices that are not what a customer pays.
const OTHER_PRICES: &str = "cost,buy,purchase,trade,wholesale,supplier,dealer,compare,old,was,date,total,list,\
    inköp,inpris,kostnad,grossist,仕入,原価,卸,表";
const WITHOUT: [&str; 10] =
    ["ex", "exc", "excl", "excluding", "exclusive", "exkl", "exklusive", "utan", "net", "before"];
const WITH: [&str; 8] = ["inc", "incl", "including", "inclusive", "inkl", "inklusive", "gross", "with"];
const TAX: [&str; 4] = ["vat", "tax", "moms", "gst"];
const OTHER_MONEY: &str =
    "chf,cad,aud,nzd,pln,czk,huf,cny,rmb,inr,krw,isk,hkd,sgd,zar,brl,mxn,pence,cents,öre,千円,万円";

pub struct Title {
    /// Without remarks, such as one about VAT or the currency.
    bare: String,
    pub includes_vat: Option<bool>,
    currencies: Vec<String>,
    /// That of `Price per kg`.
    pub unit: String,
}

impl Title {
    pub fn of(cell: &str) -> Self {
        let mut text = strings::fold(cell);
        let mut includes_vat = None;
        for (mark, included) in [("税込み", true), ("税込", true), ("税抜き", false), ("税抜", false), ("税別", false)]
        {
            if text.contains(mark) {
                (text, includes_vat) = (text.replace(mark, " "), Some(included));
            }
        }
        let is_money = |word: &str| {
            CURRENCIES.iter().any(|names| names.contains(&word)) || OTHER_MONEY.split(',').any(|name| name == word)
        };
        let signs = text.matches(['£', '$', '€', '¥']);
        let currencies = strings::words(&text).filter(|word| is_money(word)).chain(signs).map(Into::into).collect();
        let has = |marks: &[&str]| strings::words(&text).any(|word| marks.contains(&word));
        let is_without = has(&WITHOUT) || has(&["without"]) || text.contains("+ vat") || text.contains("+vat");
        includes_vat = includes_vat.or(is_without.then_some(false)).or(has(&WITH).then_some(true));
        let is_plain = |word: &&str| !is_money(word) && ![&WITHOUT[..], &WITH, &TAX].concat().contains(word);
        let per = text.split_once(" per ").or_else(|| text.split_once('/'));
        let unit = per.and_then(|(_, rest)| strings::words(rest).next()).filter(is_plain).unwrap_or_default().into();
        let start = per.map_or(&*text, |(start, _)| start).split(['(', '[']).next().unwrap_or_default();
        let bare = strings::words(start).filter(is_plain).collect::<Vec<_>>().join(" ");
        Self { bare, includes_vat, currencies, unit }
    }

    pub fn rank(&self, titles: &str) -> Option<usize> {
        titles.split(',').position(|title| title == self.bare || title.replace(' ', "") == self.bare)
    }

    pub fn price_rank(&self) -> Option<usize> {
        let is_some_price = PRICE_WORDS.iter().any(|word| self.bare.contains(word))
            && !OTHER_PRICES.split(',').any(|word| self.bare.contains(word))
            && self.rank(SALE_PRICE).is_none();
        let is_only_remarks = self.bare.is_empty() && (self.includes_vat.is_some() || !self.currencies.is_empty());
        self.rank(PRICE).or((is_some_price || is_only_remarks).then_some(PRICE.len()))
    }

    pub fn other_currency(&self, ours: &str) -> Option<&str> {
        self.currencies.iter().map(String::as_str).find(|sign| !price::is_currency(sign, ours))
    }
}
