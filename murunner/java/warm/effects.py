"""What code does to the world outside the project's classes, told from the calls that it makes.

A use is written `owner.name(descriptor)`, with `::` for a static member, or `"text` for a string constant.
"""

import re
from collections.abc import Iterable
from enum import IntEnum

# Loaded once per worker. They hold no state that a verdict depends on, and are slow to start.
FRAMEWORKS = (
    r"(java|junit|murunner/(probe|runner)|net/bytebuddy|com/beust/jcommander|"
    r"org/(junit|opentest4j|apiguardian|hamcrest|mockito|objenesis|assertj|testng|jpype))/"
)
LOGGING = r"(org/slf4j|ch/qos/logback|org/apache/(log4j|logging|commons/logging)|org/jboss/logging)/"
# Test frameworks that start the application once and keep it for the tests that follow.
CONTAINERS = re.compile(
    rb"org/springframework/(boot/)?test/|io/(quarkus|micronaut)/test/|org/jboss/(weld|arquillian)/|"
    rb"io/(dropwizard|helidon)/[\w/]*test|io/cucumber/"
)


class Effect(IntEnum):
    """Each is also the number of a probe."""

    FILES = 0
    LIBRARY = 1
    PROCESS = 2
    PORT = 3
    CHANCE = 4
    BY_NAME = 5
    HIDDEN_STATE = 6  # State that we cannot look into: in a library, a database or the JDK.
    JVM_STATE = 7  # Of that, what a new class loader does not undo.
    SEES_THREADS = 8
    CLASS_PATH = 9  # Asks where the class files are.
    INSPECTS = 10  # Hit by the class loader, when a test lists a folder of classes.
    SETTINGS = 11  # Never hit: it stands for properties, locale and time zone where a static field would.


MAY_WRITE = frozenset({Effect.FILES, Effect.LIBRARY, Effect.PROCESS})
FROM_OUTSIDE = MAY_WRITE | {Effect.PORT, Effect.CHANCE, Effect.HIDDEN_STATE, Effect.SEES_THREADS}

_SETS_JVM_STATE = (
    r"java/security/(Security::(add|insert|remove|set)|Policy::set)",
    r"java/(net/\w+::set|lang/System::(load|setSecurityManager)|beans/\w+::(register|set))",
    r"java/(sql/DriverManager::(de)?register|time/zone/ZoneRulesProvider::register|util/prefs/)",
    r"java/util/logging/(Logger|LogManager|Handler)\.(set|add|remove|re)",
    r"java/nio/file/FileSystems::newFileSystem",
    r"javax/management/MBeanServer\w*\.(un)?registerMBean",
    r"javax/(net/ssl/\w+::setDefault|naming/spi/NamingManager::set|imageio/spi/)",
)
_USES = {
    Effect.FILES: (
        r"java/io/(File(?!NotFound)|RandomAccessFile|Print\w+\.<init>\(Ljava/(io/File|lang/String))",
        r"java/nio/(file/(Files|FileSystems|spi)|channels/\w*File)",
        r"java/(util/(Formatter\.<init>|logging/FileHandler|zip/ZipFile|jar/JarFile)|sql/)",
        r"java/(net/URL(ClassLoader|\.open)|lang/module/ModuleFinder|util/spi/ToolProvider)|javax/tools/",
    ),
    Effect.LIBRARY: (rf'(?!{FRAMEWORKS}|javax/|jdk/|sun/|"|\[)',),
    Effect.PROCESS: (r"java/lang/(ProcessBuilder(\.|::)start|Runtime\.exec)",),
    Effect.PORT: (
        r"java/(net/(Server|Datagram|Multicast)Socket|nio/channels/\w+\.bind|rmi/)",
        r"com/sun/net/httpserver/",
    ),
    Effect.CHANCE: (
        r"java/util/((Splittable)?Random\.<init>\(\)|random/|UUID::random|Collections::shuffle)",
        r"java/(security/SecureRandom|lang/(Strict)?Math::random|util/concurrent/ThreadLocalRandom)",
        r"java/(util/(Date\.<init>\(\)|Calendar::getInstance)|time/\w+::now)",
        r"java/lang/(System::(nanoTime|currentTimeMillis|identityHashCode|gc)|Thread(\.start|::sleep))",
        r"java/util/(Timer\.|concurrent/(\w*Executor|Completable|ForkJoin|TimeUnit\.sleep)|[\w/]+\.parallel)",
        r"java/(net/(Socket\.|URL\.open|\w*URLConnection\.|http/)|nio/channels/\w*SocketChannel)",
        r"org/(awaitility/|junit/.*assertTimeout|apache/commons/[\w/]*Random)",
    ),
    Effect.BY_NAME: (
        r"java/lang/(Class::forName|ClassLoader\.loadClass)",
        r"java/(util/ServiceLoader|io/ObjectInputStream)",
    ),
    Effect.HIDDEN_STATE: (
        *_SETS_JVM_STATE,
        r"java/sql/(DriverManager|Connection)|(javax|jakarta)/(sql|persistence)/|org/springframework/jdbc/",
        r"java/(security/(Security|Policy)::|net/(\w+::getDefault|Authenticator::))",
        r"javax/(management|naming)/|java/util/logging/Logger\.get(Level|Handlers)",
    ),
    Effect.JVM_STATE: _SETS_JVM_STATE,
    Effect.SEES_THREADS: (
        r"java/lang/Thread(::|Group\.)(getAllStack|active|enumerate)",
        r"java/lang/management/ThreadMXBean",
    ),
    Effect.CLASS_PATH: (
        r'"java\.class\.path$',
        r"java/lang/management/RuntimeMXBean\.getClassPath",
        "javax/tools/",
    ),
}


def patterns(stateful_library_classes: Iterable[str]) -> list[str]:
    """A Java regular expression per effect, matched against the start of a use."""
    libraries = [rf"\Q{name}\E::" for name in stateful_library_classes]
    uses = _USES | {Effect.HIDDEN_STATE: (*_USES[Effect.HIDDEN_STATE], *libraries)}
    return ["|".join(uses[effect]) for effect in sorted(uses)]
