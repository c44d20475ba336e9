"""What a language model leaves behind in its output, as patterns. The wordings are model-written."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum


class Sort(Enum):
    """Its name in a message, and what to change."""

    REFUSAL = "a refusal", "reword the prompts that were refused"
    ERROR = "an error reply", "retry failed calls, and check that no prompt was sent empty"
    PLACEHOLDER = "a placeholder", "fill every slot of the template, and ask for concrete details"
    TOKEN = "a chat or end token", "use the model's own chat template, and decode without special tokens"
    SCAFFOLD = "a prompt's scaffold or the next instruction", "set a stop sequence, and keep only the reply"
    SCRIPT = "stray words in another script", "state the output language, and lower the temperature"

    def __init__(self, noun: str, remedy: str) -> None:
        self.noun, self.remedy = noun, remedy


@dataclass(frozen=True, eq=False)
class Sign:
    sort: Sort
    pattern: re.Pattern[str]
    cue: Callable[[str], object] | None = None
    """A quick search that must succeed first. Without one, the pattern is tried at the start of a text only."""
    is_sure: bool = True
    """Whether one row is enough. People write the others too, now and then. A group named `sure` makes an exception."""
    is_fine_in_code: bool = False


def _any(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


def _pattern(*patterns: str) -> re.Pattern[str]:
    """An apostrophe matches a curly one too, so it cannot stand in a character class."""
    return re.compile(_any(*patterns).replace("'", "['’]"), re.IGNORECASE)


_APOLOGY = _any(
    r"(?:i(?:'m| am) (?:\w+ )?)?sorry|i apologi[sz]e|(?:my )?apologies|unfortunately|i'm afraid",
    r"(?:es )?tut mir leid|entschuldigung|leider|lo siento|lo lamento|(?:je suis )?désolée?|mi dispiace",
    r"(?:me )?desculpe|sinto muito|lamento|het spijt me|przepraszam|przykro mi|üzgünüm|(?:mohon )?maaf",
    r"(?:tôi )?xin lỗi|извините|простите|к сожалению|вибачте|(?:很|非常)?抱歉|对不起|對不起",
    r"申し訳(?:ありません|ございません)|すみません|죄송(?:합니다|하지만)|عذرًا|عذراً|(?:أنا )?آسف|(?:मुझे )?खेद है|क्षमा करें",
)
_BUT = "but|aber|pero|mais|mas|ma|maar|ale|ama|ancak|tetapi|tapi|nhưng|но|але|但是|但|が|و?لكن|लेकिन"
_LEAD = rf"\W{{0,3}}(?:{_APOLOGY}\W{{0,3}}(?:(?:{_BUT})\W{{0,2}})?)?"
_I_CANNOT = r"i(?: can't| cannot| can not| won't| will not|(?:'m| am) (?:unable|not able) to| won't be able to)"
# People cannot do things either ("sorry, I can't log in"), so each of these also names the help or the request.
_REFUSAL = _any(
    rf"{_I_CANNOT} (?:help|assist)(?: you)?(?: with (?:that|this|your|creating|writing|generating|requests?)\b|\.)",
    rf"{_I_CANNOT} (?:fulfill?|comply with|complete|continue with) (?:that|this|your) (?:request|prompt)",
    rf"{_I_CANNOT} (?:create|generate|write|produce|provide) (?:you with )?(?:\w+ ){{0,3}}"
    r"(?:content|fake|false|misleading|harmful|offensive|explicit|assistance|(?:financial|legal|medical) advice)\b",
    rf"{_I_CANNOT} (?:(?:generate|write|produce|comply with) (?:that|this)\.|comply\.)|i must decline (?:this|that)",
    r"(?:ich kann|(?:dabei |damit )?kann ich) [^.]{0,50}(?:nicht (?:weiter)?helfen|nicht behilflich)",
    r"(?:ich kann|kann ich) (?:diese|ihre|deine)r? (?:anfrage|bitte) (?:leider )?nicht",
    r"(?:ich kann|kann ich) keine (?:\w+ ){0,2}inhalte",
    r"no puedo (?:ayudar(?:te|le|lo)?(?: con|\.)|cumplir (?:con )?es\w+ (?:solicitud|petición)|generar \w* ?contenido)",
    r"je ne (?:peux|suis) pas (?:en mesure de )?(?:(?:vous |t')aider|\w+ (?:à )?cette demande|générer \w* ?contenu)",
    r"non posso (?:aiutar(?:ti|la|vi)|soddisfare (?:questa|la tua) richiesta)",
    r"(?:eu )?não posso (?:(?:te )?ajud(?:ar|á-l[oa])|(?:atender|cumprir) (?:a )?es\w+ (?:pedido|solicitação))",
    r"ik kan [^.]{0,30}niet (?:\w+ )?helpen|nie mogę (?:\w+ ){0,3}pomóc|nie mogę spełnić tej prośby",
    r"[^.]{0,30}yardımcı olamam|saya tidak (?:bisa|dapat) membantu|tôi không thể (?:giúp|hỗ trợ)",
    r"я не могу (?:\w+ ){0,3}помочь|я не могу выполнить (?:этот|ваш|эту|вашу) (?:запрос|просьбу)|я не можу допомогти",
    r"我(?:无法|不能|無法)(?:(?:协助|協助|帮助|幫助|帮)[您你]|(?:满足|滿足|完成|处理|协助|協助).{0,6}(?:请求|請求|要求))",
    r"我(?:无法|不能|無法)(?:为[您你])?(?:生成|提供|撰写|编写).{0,10}(?:内容|內容|帮助|幫助)",
    r"[^。]{0,20}(?:お手伝い(?:することは)?でき(?:ません|かねます)|リクエストには(?:お応え|お答え|対応)でき(?:ません|かねます))",
    r"[^.]{0,20}도와\s?드릴 수 없|لا (?:يمكنني|أستطيع) (?:ال)?مساعد|मैं [^।]{0,30}(?:मदद|सहायता) नहीं कर सकत",
)
# "As an AI" must lead on to the speaker: "as an AI stock" and "as an AI researcher, I" do not count.
_SELF = _any(
    r"\bas an? (?:ai|(?:ai |large )?language model|ai (?:model|assistant))(?: \w+ by \w+)?,? i\b",
    r"\bi(?:'m| am) (?:just |only )?an? (?:ai(?: model| assistant)?|(?:ai |large )?language model)(?:[,.]| and\b)",
    r"\bals (?:eine? )?(?:ki|(?:ki-)?sprachmodell|ki-\w+),? (?:kann|habe|bin|darf) ich",
    r"\bcomo (?:una? |uma? )?(?:ia|modelo de (?:lenguaje|linguagem|ia))[^.]{0,30}\bn(?:o|ão) "
    r"(?:puedo|tengo|posso|tenho)",
    r"\ben tant qu(?:'ia|e modèle de langage)[^.]{0,30}\bje\b",
    r"\b(?:come|in quanto) (?:ia|modello (?:linguistico|di linguaggio))[^.]{0,30}\bnon (?:posso|ho)",
    r"\bals (?:een )?(?:ai-?)?taalmodel,? (?:kan|heb) ik|\bjako model językowy[^.]{0,30}nie m[oa]",
    r"\bdil modeli olarak|\bsebagai model bahasa[^.]{0,20}saya|\bкак (?:ии|языковая модель)[^.]{0,20}\bя\b",
    r"(?:作为|作為|身为)一?[个個名]?\s?(?:ai|人工智能|(?:ai|人工智能|大型?)?\s?[语語]言模型)\s?(?:助手)?[，,]\s?我",
    r"(?:ai|言語モデル)(?:として|なので)、?(?:私|[^。]{0,40}できません)|언어 모델로서|(?:كنموذج|بصفتي نموذج)\S* لغ",
)
_NO_PROMPT = _any(
    r"it (?:looks|seems|appears) (?:like |that |as if )?(?:your (?:message|prompt|input|request) "
    r"(?:is|was|got|came through|may have been) (?:empty|blank|incomplete|cut off)"
    r"|you (?:didn't|did not|haven't|have not|forgot to) (?:provide|include|paste)d? (?:\w+ ){1,2}"
    r"(?:text|prompt|input|message|question|content))",
    r"please provide (?:me with )?the (?:text|input|prompt) (?:that )?you(?:'d| would| want)",
    r"es (?:sieht so aus|scheint),? (?:als|dass) [^.]{0,15}(?:ihre|deine) nachricht (?:leer|unvollständig)",
    r"parece que (?:[ts]u|a? ?sua) mensa(?:je|gem) está (?:vací|vazi|incomplet|en blanco)",
    r"il semble que (?:votre|ton) message (?:soit|est) (?:vide|incomplet)|sembra che il tuo messaggio sia vuoto",
    r"(?:похоже|кажется),? (?:что )?ваше сообщение пуст|(?:看起来|似乎|好像)?[您你]的消息(?:似乎|好像)?[是为]空",
    r"メッセージが空の",
)
_FAILURE = _any(
    r"rate limit (?:reached|exceeded)|too many requests|internal server error|bad gateway|service unavailable",
    r"(?:request|gateway|connection) (?:timed out|timeout|error)|an error (?:has )?occurred|something went wrong",
    r"(?:the )?model is (?:currently )?overloaded|context length exceeded|content (?:was )?filtered",
)
# People quote errors, so the text must be nothing else, or be in an API's own form.
_API_ERROR = _any(
    rf"\W?(?:error\W{{1,3}})?(?:[45]\d\d\W{{1,3}})?{_FAILURE}(?: (?:while|for) [^.]{{0,60}})?"
    r"\W*(?:please (?:try again|retry)[^.]{0,20}\W*)?\Z",
    r"""\{\s*\Werror\W\s*:|error code: [45]\d\d - |\[error\b|this model's maximum context length is""",
    r"(?:\w+\.)*(?:ratelimit|api\w*|invalidrequest|badrequest)error\b|you exceeded your current quota",
)
_NOTHING = r"n/a|null|nan|undefined|todo|tbd|placeholder|\[object object\]|(?:your|insert|sample) text"
_FILL_IN = r"(?:insert (?:your )?|your )(?:\w+ ){1,2}(?:goes )?here"
_SLOT_VERB = "your|insert|enter|ihre?|deine?|tu|su|votre|insertar|insérer|seu|ваше?|вставьте"
_SLOT_NOUN = (
    "name|number|date|address|company|product|city|location|topic|amount|e-?mail|recipient|employer|position|"
    "datum|nombre|fecha|nom|nome|имя|название|дата"
)
# Not an index, as in `row[name]`, nor a link, as in `[your account](…)`.
_OPEN, _CLOSE = r"(?<![a-z0-9_\])])\[", r"\](?![(\[])"
_TOKEN = _any(
    r"<[|｜][\w▁ ]{1,30}[|｜]>|\[/?INST\]|<</?SYS>>|</?(?:start|end)_of_turn>|</?think>",
    r"<(?:eos|bos|pad|unk|extra_id_\d+)>|\[(?:PAD|UNK|CLS|SEP|EOS)\]|\A<s>|</s>\Z",
)
_INSTRUCTION = "instruction|anweisung|instrucción|instrução|istruzione|инструкция|指令|指示"
_FIELD = (
    "input|output|prompt|response|task|user|human|assistant|system|eingabe|ausgabe|entrada|salida|saída|entrée|sortie|"
    "ввод|вывод|输入|输出|入力|出力|用户|助手"
)
_LINE, _COLON = r"(?:\A|\n)", r"\**\s?[:：]"
_HEADING = re.compile(r"\n[^\n:：]{1,20}[:：]")
_MODEL_WORD = re.compile("AI|KI|IA|ИИ| ai|[Mm]od[eè]l|модел|模型|智能|モデル|모델|نموذج")
# A model speaks of itself before it answers, so the rest of a long row is not searched.
OPENING_CHARACTERS = 400


def _has_heading(text: str) -> object:
    return _HEADING.search(f"\n{text}") or "###" in text


SIGNS = (
    Sign(Sort.REFUSAL, _pattern(_LEAD + _REFUSAL)),
    Sign(Sort.REFUSAL, _pattern(_SELF), lambda text: _MODEL_WORD.search(text, 0, OPENING_CHARACTERS)),
    Sign(Sort.ERROR, _pattern(_LEAD + _NO_PROMPT)),
    Sign(Sort.ERROR, _pattern(_API_ERROR)),
    Sign(
        Sort.PLACEHOLDER,
        _pattern(rf"[\[<(]?(?:{_NOTHING})[\]>).]?\Z", "lorem ipsum", r"[<{][^\W\d][\w ]{3,40}[>}]\Z"),
    ),
    Sign(
        Sort.PLACEHOLDER,
        _pattern(rf"(?:[.…?#*_\-]+|none|\[[^\W\d][\w ]{{3,40}}\]|{_FILL_IN}|example (?:\w+ ){{0,2}}\d)\Z"),
        is_sure=False,
    ),
    # Several words in angle brackets, and no attribute, as in "<Name of Analyst>".
    Sign(
        Sort.PLACEHOLDER,
        re.compile(r"(?<![\w<])<[A-Z][a-z]+(?:[ /_][A-Za-z]+){1,4}>"),
        lambda text: "<" in text,
        is_sure=False,
        is_fine_in_code=True,
    ),
    Sign(Sort.PLACEHOLDER, _pattern(r"\{\{ ?[^\W\d][\w. ]{1,40}\}\}"), lambda text: "{{" in text, is_fine_in_code=True),
    Sign(
        Sort.PLACEHOLDER,
        re.compile(r"(?<![\w\\^{}$/])\{[a-z][a-z_]{2,40}\}"),
        lambda text: "{" in text,
        is_sure=False,
        is_fine_in_code=True,
    ),
    Sign(
        Sort.PLACEHOLDER,
        _pattern(
            rf"{_OPEN}(?:(?P<sure>{_SLOT_VERB}) [^\]\n]{{2,40}}|(?:\w+(?:'s)?[ _]){{0,2}}(?:{_SLOT_NOUN})){_CLOSE}",
            r"\[\w{0,6}(?:姓名|名字|名称|日期|地址|名前)\]",
        ),
        lambda text: "[" in text,
        is_sure=False,
        is_fine_in_code=True,
    ),
    Sign(Sort.TOKEN, re.compile(_TOKEN), lambda text: "<" in text or "[" in text, is_fine_in_code=True),
    Sign(
        Sort.SCAFFOLD,
        _pattern(
            rf"(?:{_LINE}(?:\d+\. )?|### ?)(?:{_INSTRUCTION}){_COLON}",
            rf"### ?(?:{_FIELD}){_COLON}|\n(?:human|assistant){_COLON}",
        ),
        _has_heading,
    ),
    Sign(Sort.SCAFFOLD, _pattern("below is an instruction that describes a task", "you are a helpful assistant")),
    Sign(
        Sort.SCAFFOLD,
        _pattern(rf"{_LINE}(?:\d+\. )?(?:{_FIELD}){_COLON}", rf"\n\n(?:q|question){_COLON}"),
        _has_heading,
        is_sure=False,
        is_fine_in_code=True,
    ),
    Sign(
        Sort.SCAFFOLD,
        _pattern(r"\n(?:now,? )?(?:write|generate) (?:another|the next|a new|(?:one|\d+) more) [^\n]*\Z"),
        lambda text: "\n" in text,
        is_sure=False,
    ),
    # An introduction with nothing after it. One that leads on to a row is a stock phrase.
    Sign(Sort.SCAFFOLD, _pattern(r"(?:\w+[,!] )?here(?:'s| is| are) [^\n.]{3,100}:\Z"), is_sure=False),
)
CODE = re.compile(r"`|[;{]\n|^\s*(?:def \w+\(|import \w|from \S+ import |return\b)|\w\([^()]*[\"'{]", re.MULTILINE)
