use callmem_extraction::foreign_turns;

use crate::{Call, check};

#[test]
fn other_languages_are_named_and_odd_english_is_left_alone() {
    let cases = [
        (
            "Buenos días, ¿en qué puedo ayudarle? / He perdido mi tarjeta y necesito una nueva, por favor.",
            "Spanish Spanish",
        ),
        ("Buongiorno, ho perso la mia carta di credito e vorrei bloccarla subito", "Italian"),
        ("GUTEN TAG, ICH HABE MEINE KARTE VERLOREN UND BRAUCHE EINE NEUE", "German"),
        ("Здравствуйте, я потерял свою карту и хотел бы её заблокировать, пожалуйста", "Russian"),
        ("もしもし、クレジットカードをなくしてしまいました。", "Japanese"),
        (
            "How can I help you? / Bonjour, je voudrais changer mon adresse parce que nous avons déménagé la semaine \
             dernière / One moment please.",
            "- French -",
        ),
        ("Thank you for calling. / Para español, oprima dos. / I lost my card.", "- - -"),
        ("ok / no / si / hola", "- - - -"),
        ("4242 4242 4242 4242 exp 09/27 cvv 123 ref AB-99X zip 90210 maria.garcia@correo.example", "-"),
        ("Maria Guadalupe Hernandez de la Cruz, 12 Calle de los Santos, San Luis Obispo", "-"),
        ("alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima", "-"),
        ("card lost yesterday evening near station, replacement required urgently", "-"),
        (
            "What would you like? / one pizza / pepperoni prosciutto gorgonzola mascarpone / ciabatta, focaccia / \
             tiramisu, cappuccino",
            "- - - - -",
        ),
        ("burrito, quesadilla con pollo, enchiladas verdes, guacamole, jalapeños, horchata", "-"),
        ("Which are you on? / metformin, lisinopril, atorvastatin, levothyroxine, omeprazole, amlodipine", "- -"),
        (
            "selamat siang, saya ingin melaporkan bahwa kartu kredit saya hilang kemarin sore ketika sedang berbelanja \
             bersama keluarga, mohon segera diblokir karena khawatir akan digunakan oleh orang lain",
            "Indonesian",
        ),
        ("", "-"),
    ];
    check(cases.map(|(call, languages)| (call, languages.into())), |call| {
        let turns = Call::new(call).turns;
        let found = foreign_turns(&turns);
        Vec::from_iter((0..turns.len()).map(|at| found.get(&at).map_or("-", String::as_str))).join(" ")
    });
}
