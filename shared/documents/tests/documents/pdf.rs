use callmem_documents::{DocumentError, read};
use lopdf::{
    Dictionary, Document, EncryptionState, EncryptionVersion, Object, ObjectId, Permissions, Stream, dictionary,
};
use proptest::{collection::vec, prelude::*, sample::Index};

use crate::{markdown, paths, refusal, seeded};

const SCAN: &str = "q 600 0 0 800 0 0 cm /Picture Do Q";

/// A file whose pages share their resources: the fonts `/Body` and `/Bold`, and `/Picture`.
struct Pdf {
    file: Document,
    resources: ObjectId,
}

impl Pdf {
    fn new(pages: &[impl AsRef<str>]) -> Self {
        let mut file = Document::with_version("1.7");
        let resources = file.add_object(dictionary! { "Font" => dictionary! {}, "XObject" => dictionary! {} });
        let tree = file.new_object_id();
        let page = |content: &str| {
            let content = file.add_object(Stream::new(dictionary! {}, content.into()));
            file.add_object(dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => content }).into()
        };
        let kids: Vec<Object> = pages.iter().map(AsRef::as_ref).map(page).collect();
        file.set_object(tree, dictionary! { "Type" => "Pages", "Kids" => kids, "Resources" => resources });
        let catalog = file.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
        file.trailer.set("Root", catalog);
        Self { file, resources }
            .font("Body", "Type1", dictionary! { "BaseFont" => "Helvetica", "Encoding" => "WinAnsiEncoding" })
            .font("Bold", "Type1", dictionary! { "BaseFont" => "Helvetica-Bold" })
            .resource("XObject", "Picture", Stream::new(dictionary! { "Subtype" => "Image" }, vec![0; 9]))
    }

    fn resource(mut self, kind: &str, name: &str, resource: impl Into<Object>) -> Self {
        let id = self.file.add_object(resource);
        let of_kind = self.file.get_dictionary_mut(self.resources).unwrap().get_mut(kind.as_bytes()).unwrap();
        of_kind.as_dict_mut().unwrap().set(name, id);
        self
    }

    fn font(self, name: &str, subtype: &str, mut font: Dictionary) -> Self {
        font.extend(&dictionary! { "Type" => "Font", "Subtype" => subtype });
        self.resource("Font", name, font)
    }

    fn form(self, name: &str, content: &str) -> Self {
        self.resource("XObject", name, Stream::new(dictionary! { "Subtype" => "Form" }, content.into()))
    }

    fn locked(mut self, user_password: &str) -> Self {
        self.file.trailer.set("ID", vec![Object::string_literal("one"), Object::string_literal("two")]);
        let (document, permissions) = (&self.file, Permissions::empty());
        let version =
            EncryptionVersion::V2 { document, owner_password: "owner", user_password, key_length: 128, permissions };
        self.file.encrypt(&EncryptionState::try_from(version).unwrap()).unwrap();
        self
    }

    fn bytes(mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.file.save_to(&mut bytes).unwrap();
        bytes
    }
}

/// Lines of text from a height downwards.
fn text(font: &str, size: u32, top: u32, lines: &[&str]) -> String {
    let lines: String = lines.iter().map(|line| format!("({line}) Tj T* ")).collect();
    format!("BT /{font} {size} Tf {} TL 72 {top} Td {lines}ET\n", size + 2)
}

fn body(lines: &[&str]) -> String {
    text("Body", 10, 700, lines)
}

#[test]
fn larger_and_bolder_type_makes_headings() {
    let page = [
        text("Bold", 20, 760, &["Customer", "handbook"]),
        text("Body", 14, 700, &["Refunds"]),
        text("Body", 10, 680, &["Refunds take five working days, as a rule."]),
        text("Bold", 10, 650, &["Gift cards"]),
        text("Body", 10, 638, &["These are never refunded in cash."]),
        text("Body", 14, 600, &["Delivery"]),
        text("Bold", 10, 580, &["Never promise a date."]),
    ];
    let expected = ["Refunds", "Refunds > Gift cards", "Delivery"].map(|path| format!("Customer handbook > {path}"));
    assert_eq!(paths(Pdf::new(&[page.concat()]).bytes()), expected);
}

#[test]
fn the_outline_makes_headings_even_if_it_loops() {
    let mut pdf = Pdf::new(&[body(&["1. Refunds", "Five days.", "Gift cards", "Never."])]);
    let outer = pdf.file.new_object_id();
    let inner = pdf.file.add_object(dictionary! { "Title" => Object::string_literal("Gift cards"), "Next" => outer });
    pdf.file.set_object(outer, dictionary! { "Title" => Object::string_literal("Refunds"), "First" => inner });
    pdf.file.catalog_mut().unwrap().set("Outlines", dictionary! { "First" => outer });
    assert_eq!(paths(pdf.bytes()), ["1. Refunds", "1. Refunds > Gift cards"]);
}

#[test]
fn broken_lines_and_words_are_joined_across_pages() {
    let pages = [
        body(&[
            "Within ten days of de-",
            "livery the fee is non-",
            "refundable for a follow-up or follow-",
            "up by the",
        ]),
        body(&["courier.", "\\225 Keep the box", "\\225 Call us"]),
    ];
    assert_eq!(
        markdown(Pdf::new(&pages).bytes()),
        "Within ten days of delivery the fee is non-refundable for a follow-up or follow-up by the courier.\n\
         - Keep the box\n- Call us\n"
    );
}

#[test]
fn running_headers_and_page_numbers_are_dropped() {
    let page = |(number, line)| {
        let margins = text("Body", 9, 780, &["Acme terms"]) + &text("Body", 9, 40, &[&format!("Page {number} of 9")]);
        margins + &body(&[line])
    };
    let pages: Vec<_> = (7..).zip(["One.", "Two.", "Three."]).map(page).collect();
    assert_eq!(markdown(Pdf::new(&pages).bytes()), "One.\n\nTwo.\n\nThree.\n");
    assert!(markdown(Pdf::new(&pages[..1]).bytes()).contains("Acme terms"));
}

#[test]
fn gaps_become_spaces_and_cells_on_a_page_turned_any_way() {
    let page = "BT /Body 10 Tf 72 700 Td [(Go) 20 (ld) -300 (plan)] TJ 90 0 Td ($40) Tj /Body 6 Tf 15 4 Td (1) Tj
                /Body 10 Tf -105 -20 Td (Silver . . . . . . $20) Tj ET";
    for turn in ["", "0 1 -1 0 600 0 cm", "0.5 0 0 0.5 0 0 cm"] {
        assert_eq!(markdown(Pdf::new(&[format!("{turn} {page}")]).bytes()), "Gold plan | $40^1\nSilver | $20\n");
    }
}

#[test]
fn fonts_say_which_letters_they_show() {
    let map = "/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /Ours def /CMapType 2 def
               1 begincodespacerange <0000> <FFFF> endcodespacerange 2 beginbfchar <0001> <0414> <0002> <0430> endbfchar
               endcmap CMapName currentdict /CMap defineresource pop end end";
    let wide = dictionary! { "Encoding" => "Identity-H", "DescendantFonts" => vec![dictionary! {}.into()] };
    let mut mapped = wide.clone();
    mapped.set("ToUnicode", Stream::new(dictionary! {}, map.into()));
    let names: Vec<Object> = vec![1.into(), "f_f".into(), "unheardof".into(), "uni20AC".into(), "fi".into()];
    let named = dictionary! { "Encoding" => dictionary! { "Differences" => names } };
    let read = |subtype, mut font: Dictionary, shown: &str| {
        let mut pdf = Pdf::new(&[format!("BT /Ours 10 Tf {shown} ET")]);
        if let Some(map) = font.remove(b"ToUnicode") {
            font.set("ToUnicode", pdf.file.add_object(map));
        }
        read(&pdf.font("Ours", subtype, font).bytes()).map(|document| document.markdown)
    };
    assert_eq!(read("Type0", mapped, "<00010002> Tj").unwrap(), "Да\n");
    assert_eq!(read("Type1", named, r"(o\001er \0035 \004ne) Tj").unwrap(), "offer €5 fine\n");
    assert_eq!(read("Type0", wide.clone(), "/Span <</ActualText (ti)>> BDC <0007> Tj EMC").unwrap(), "ti\n");
    assert_eq!(read("Type0", wide, "<00010002> Tj"), Err(DocumentError::UnknownFonts));
}

#[test]
fn scanned_and_damaged_pages_among_others_are_reported() {
    let document =
        read(&Pdf::new(&[&body(&["Terms."]), SCAN, "", &format!(") {}", body(&["Lost."]))]).bytes()).unwrap();
    assert_eq!((document.markdown.as_str(), document.unread_pages), ("Terms.\n", vec![2, 4]));
}

#[test]
fn what_cannot_be_read_is_named() {
    let good = || Pdf::new(&[body(&["Terms."])]);
    assert_eq!(markdown(good().locked("").bytes()), "Terms.\n");
    let mut pageless = good();
    pageless.file.objects.retain(|_, object| object.as_stream().is_err());
    for (file, cause) in [
        (good().locked("secret").bytes(), "encrypted"),
        (Pdf::new(&[SCAN]).bytes(), "no text layer"),
        (Pdf::new(&[body(&["Scanned by Acme"]) + SCAN]).bytes(), "no text layer"),
        (Pdf::new(&[""]).bytes(), "holds no text"),
        (good().bytes()[..400].into(), "truncated"),
        (b"%PDF-1.7\nnothing\n%%EOF".into(), "damaged"),
        (Pdf::new(&[")"]).bytes(), "damaged"),
        (pageless.bytes(), "damaged"),
    ] {
        assert!(refusal(&file).contains(cause), "{cause}: {}", refusal(&file));
    }
}

#[test]
fn a_small_file_cannot_cost_much() {
    let mut bomb = Pdf::new(&[" ".repeat(9 << 20)]);
    bomb.file.compress();
    assert!(refusal(bomb.bytes()).contains("8 MiB unpacked"));

    let painting_itself = Pdf::new(&["/Form Do"]).form("Form", &(body(&["Once."]) + "/Form Do"));
    assert_eq!(markdown(painting_itself.bytes()), "Once.\n");

    // Its padding follows something that is no instruction, and so is charged for without being parsed.
    let twice = |next| format!("/F{next} Do /F{next} Do ){}", " ".repeat(1 << 16));
    let doubling = (0..40).fold(Pdf::new(&["/F0 Do"]), |pdf, at| pdf.form(&format!("F{at}"), &twice(at + 1)));
    assert!(refusal(doubling.bytes()).contains("256 MiB unpacked"));

    for opening in ["[", "<< /A ", "("] {
        assert!(read(&Pdf::new(&[opening.repeat(50_000)]).bytes()).is_err());
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damage_never_fails_the_reader(changes in vec(any::<(Index, u8)>(), 1..6)) {
        let mut file = Pdf::new(&[text("Bold", 14, 750, &["Terms"]) + &body(&["Five de-", "liveries."])]).bytes();
        for (at, byte) in changes {
            *at.get_mut(&mut file) = byte;
        }
        prop_assert_ne!(read(&file).err(), Some(DocumentError::ReaderFailed));
    }
}
