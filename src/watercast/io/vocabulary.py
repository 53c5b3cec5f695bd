"""The words by which exports label things. Each pattern is searched for in folded text."""

import re

from watercast.io.names import folded


class Words:
    """A set of alternatives that match as whole words; an underscore separates words too."""

    def __init__(self, alternatives: str) -> None:
        self._pattern = re.compile(rf"(?<![^\W_])(?:{alternatives})(?![^\W\d_])")

    def within(self, text: str) -> bool:
        """Whether `text` contains one of the words."""
        return bool(self._pattern.search(folded(text)))

    def spell(self, text: str) -> bool:
        """Whether `text` is one of the words and nothing more."""
        return bool(self._pattern.fullmatch(folded(text)))


_PARTS = {
    "year": "year|yr|yyyy|jahr|anno|año|ano|année|annee|jaar|år|rok|년|연도|년도|年",
    "quarter": "quarter|qtr|quartal|trimestre|분기",
    "month": "month|mnth|mth|mo|mon|mm|monat|mese|mes|mês|mois|maand|월|月",
    "week": "week|wk|iso.?week|kw|woche|settimana|semana|semaine",
    "day of year": "doy|yday|day.?of.?year|julian.?day|jday",
    "day": "day|dy|dd|tag|giorno|día|dia|jour|dag|일|日",
    "hour": "hour|hr|hh|he|hour.?(?:ending|beginning)|stunde|ora|hora|heure|uur|시|時",
    "minute": "minute|mi|mn|minuto|분|分",
}
DATE_PARTS = {part: Words(f"(?:{words})(?:[ _](?:nu|no|nr|num|number))?") for part, words in _PARTS.items()}
HOUR_ENDING = Words("he|hour.?end(?:ing)?")
_CLOCK = f"time|hhmm|uhrzeit|zeit|tijd|tid|시간|시각|時刻|{_PARTS['hour']}"
CLOCK = Words(_CLOCK)
_DATE = "ds|date|time|date.?time|time.?stamp|datum|zeitstempel|fecha|일자|일시|날짜|시점|日付|日期"
DATE = Words(_DATE)
TIME = Words(
    f"{_DATE}|period|epoch|data|dato|(?:yy|jj|aa)+mm(?:dd|tt|jj)?(?:hh)?(?:mm|mi)?(?:ss)?|"
    f"year|month|week|day|{_PARTS['year']}|{_CLOCK}"
)
# Times in the life of a record or of a site, as opposed to the time of the reading.
BOOKKEEPING = Words(
    "(?:last.?)?(?:updated?|modified|changed|edited)|created|revised|published|released?|retrieved|"
    "exported|downloaded|loaded|ingested|inserted|installed|calibrated|aktualisiert|stand"
)
ELAPSED = Words("(?:elapsed[ _]?)?(?:time|seconds|secs?|minutes|hours)|elapsed")
ZONE = Words("tz|tz_cd|time.?zone|zeitzone|zeitbezug|(?:utc|gmt).?offset(?:.(?:seconds|minutes|hours))?")
SHIFT = Words("shift|tariff|day|night|morning|afternoon|evening|[ap]m|(?:off.?)?peak|schicht")
TOTAL = Words(
    "(?:sub|grand )?totals?|sum|average|avg|mean|min(?:imum)?|max(?:imum)?|count|summe|gesamt|mittelwert|"
    "totale|totaal|somme|moyenne|media|promedio|합계|소계|총계|계|평균|合計|合计"
)
_NUMBERED = "id|no|nr|nu|number|code|cd"
_SITE = "site|stations?|stn|meter|sensor|device|logger|serial|monitoring.location|parameter|param"
ID = Words(
    f"(?:{_SITE}|tag|series|gauge|zone|dma|district|region|area|plant|location|country|province|city|point|"
    f"variable|household|customer|account)[ _]?(?:{_NUMBERED}|name)?|id|name|geo"
)
# Headers of numbers that are a code if they never change within a series...
CODE = Words(
    rf"(?:.*[ _.])?(?:{_NUMBERED})\.?|(?:{_SITE})(?:{_NUMBERED})?|"
    "ms|stat|statistic|unit.?mult|decimals|power.?code"
)
# ...and of numbers that are a code in any case.
CODE_WORD = Words("code[ _].+|(?:interpolation|value|data).?type|grade(?:.code)?|approval.?level")
COUNTER = Words(r"#|no\.?|nr\.?|index|row|rec(?:ord|num|nbr)?|scan|id")
COORDINATE = Words(r"(?:dec.)?(?:lat|lon|lng|long)(?:.va)?|latitude|longitude|coordinates?|easting|northing")
POSITION = Words(
    "x|y|z|elev|elevation|alti?|altitude"
)  # beside coordinates; a reservoir has an elevation too
FLAG = Words(r"flags?|quality|qual|qc|status|qualifiers?|remarks?|comments?|notes?|.*_cd")
UNIT = Words("units?|uom|unit.?(?:of.?)?measure|unit.?(?:name|symbol)|einheit|unità|unidad|unité|단위")
SCALE = Words("unit.?mult(?:iplier)?|power.?code(?:.code)?|scalar.?(?:factor|id)")
INDICATOR = Words("(?:indicator|series|variable|item)(?: name)?|항목")
SCENARIO = Words("scenarios?|variant|case|szenario|escenario|scénario|시나리오|가정별?")
RAIN = Words(r"rain\w*|prec\w*|prcp|regen\w*|niederschlag\w*|pioggia|lluvia|pluie|chuva|neerslag|강[수우]\w*")
