"""What a column's header says: which field it holds, and in what unit."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

GRAMS_IN = {"g": 1.0, "mg": 1e-3, "mcg": 1e-6}
KCAL_IN = {"kcal": 1.0, "kJ": 1 / 4.184}
DENSITY_UNIT = "g/mL"
TEXT_FIELDS = ("name", "code", "aliases")
# The units that a field may come in. Where a header names none, only grams are taken for granted.
UNITS_OF = {
    "energy": tuple(KCAL_IN),
    **dict.fromkeys(
        ("protein", "fat", "carbohydrate", "fibre", "sugar", "water", "sodium", "salt"),
        tuple(GRAMS_IN),
    ),
    "density": (DENSITY_UNIT,),
}
FIELDS = (*TEXT_FIELDS, *UNITS_OF)

# Each pattern matches a whole label, without accents, unit or "total". The first is preferred.
_LABELS = {
    "name": (
        r"main food description|alim nom fr|lebensmittelbezeichnung|nome alimento",
        r"food ?name|alim nom \w+|name of food|nom de l aliment|nom aliment|nombre del alimento",
        r"name|nome?|nombre|naam|bezeichnung",
        r"food( item)?|aliment[os]?|lebensmittel|voedingsmiddel|dish|product( name)?",
        r"(food )?description|descrizione|item|food name .+",
    ),
    "code": (
        r"food ?code|alim code|bls (code|schlussel)|sbls|codice alimento|public food key",
        r"food ?id|cod(e|ice|igo)|nevo code|food (number|no)",
        r"id|survey id|fdc id|ndb no",
    ),
    "aliases": (r"alias(es)?|synonyms?|other names|english name|name en|alim nom eng|food name",),
    "energy": (
        r"energ(ie|y) (reglement ue|regulation eu).*",
        r"(energ(y|ie|ia)|enerc[cj]?)( value| energie)?|calori(es?|as)|brennwert|",
        r"energ(y|ie|ia)\b.* (with|con|avec|inkl) .*",
        r"energ(y|ie|ia) (?!from|aus|da |de |densit).*",
    ),
    "protein": (
        r"(crude )?proteins?|prote[ií]n(es?|as?)|eiweiss|eiwit|procnt|prot",
        r"proteine?s? n x (facteur de jones|jones.*)|prot625 .*",
        r"proteine?s? (brutes |crude )?n ?x ?6 25",
    ),
    "fat": (r"fats?|(fat )?fett|lipid(s|es|i|os)?( fat)?|grassi|grasas?|vet|matieres grasses",),
    "carbohydrate": (
        r"carbohydrates?( by difference)?|carbs?|glucides|carboidrati|kohlenhydrate|koolhydraten"
        r"|carbohidratos|hidratos de carbono|cho|chocdf|choavl",
        r"available carbohydrates?( with sugar alcohols?)?|carbohydrates? available"
        r"|carboidrati disponibili( mse)?|(cho )?kohlenhydrate (verfugbar|resorbierbar)",
        r"available carbohydrates? without sugar alcohols?",
    ),
    "fibre": (
        r"(aoac |dietary )?fib(re|er)s?( dietary| alimentaires| aoac)?|fibtg|vezels?"
        r"|fibra( alimentare| alimentaria| dietetica)?|(fibt )?ballaststoffe",
    ),
    "sugar": (
        r"sugars?|sucres|zuccheri( solubili)?|azucares|suikers"
        r"|(sugar )?zucker( mono und disaccharide)?",
    ),
    "water": (r"water( wasser)?|moisture( water)?|eau|acqua|agua|wasser",),
    "sodium": (r"(na )?(sodium|natrium|sodio)( na)?|na",),
    "salt": (
        r"salt( equivalents?)?|sel( chlorure de sodium)?|sale?|zout|nacl"
        r"|(nacl )?(koch)?salz( natriumchlorid)?",
    ),
    "density": (r"(bulk )?density|densit[ea]|densidad|dichte",),
}
_FILLER = re.compile(r"\b(total[ei]?|totales|totaux|totaal|gesamt)\b")
_ENERGY_UNIT = r"k ?cals?|k ?j|kilo[ck]alori\w+|kilojoules?"
_UNIT = re.compile(
    rf"(?<![^\s(\[,/])(?P<unit>{_ENERGY_UNIT}|g ?/ ?(?:ml|cm3)|g ml|mcg|[μu]g|mg|g|grams?|iu|%)"
    r"(?: ?(?:rae|dfe|re|ne|te|ate))?\s*(?:[)\]]|$)",
    re.IGNORECASE,
)
_ANY_ENERGY_UNIT = re.compile(rf"\b({_ENERGY_UNIT})\b", re.IGNORECASE)
_PER_100_G = re.compile(
    r"(?:(?:/|\b(?:per|pro|pour|por|je|in)\b)\s*|(?<![\w.]))100 ?g\b(?: (?:fd|food|ep)\b)?",
    re.IGNORECASE,
)
OTHER_BASIS = re.compile(
    r"100 ?(ml|g ?fa|g fatty|kcal)|(/|\b(per|pro|par|por)\b) ?(serv|por[tzc]i|kg\b|oz\b|g ?n\b)",
    re.IGNORECASE,
)
_UNIT_SPELLINGS = (
    (r"k ?cal|kilo[ck]al", "kcal"),
    (r"k ?j|kilojoule", "kJ"),
    (r"g.*(ml|cm3)", DENSITY_UNIT),
    (r"mcg|[μu]g", "mcg"),
    (r"mg", "mg"),
    (r"g", "g"),
    (r"iu", "IU"),
    (r"%", "%"),
)


@dataclass(frozen=True)
class Header:
    text: str
    label: str  # the text less its unit
    unit: str | None
    per_100g: bool  # as far as it says
    ranks: dict[str, int]  # the fields that it could be; lower is surer


@lru_cache(maxsize=4096)
def read_header(text: str) -> Header:
    label = _PER_100_G.sub("", unicodedata.normalize("NFKC", text).replace("_", " ")).strip()
    unit = None
    if units := list(_UNIT.finditer(label)):
        unit = _unit_named(units[-1]["unit"])
        label = label[: units[-1].start()]
    elif energy_unit := _ANY_ENERGY_UNIT.search(label):
        unit = _unit_named(energy_unit[0])
    label = re.sub(r"[(\[]\s*[)\]]", "", label).rstrip(" ([,/")
    words = plain_words(_ANY_ENERGY_UNIT.sub("", label))
    words = " ".join(_FILLER.sub("", words).split())
    if words.startswith("calori"):
        unit = unit or "kcal"
    ranks = _ranks(words, unit) if words or unit in KCAL_IN else {}
    if re.match(r"\d+:\d", label):  # alone, a spreadsheet would take 18:1 for a time
        label = f"Fatty acid {label}"
    return Header(text, " ".join(label.split()), unit, not OTHER_BASIS.search(text), ranks)


def plain_words(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).casefold()
    return " ".join(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", letters)))


def _ranks(words: str, unit: str | None) -> dict[str, int]:
    ranks = {}
    for field, patterns in _LABELS.items():
        is_mass_share = unit == "%" and "g" in UNITS_OF.get(field, ())
        if unit is None or unit in UNITS_OF.get(field, ()) or is_mass_share:
            matches = [rank for rank, label in enumerate(patterns) if re.fullmatch(label, words)]
            if matches:
                ranks[field] = matches[0]
    return ranks


def _unit_named(spelling: str) -> str:
    return next(unit for start, unit in _UNIT_SPELLINGS if re.match(start, spelling.casefold()))
