package dev.cyclescope.sampling;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.testing.Outcome;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DemanglerTest {
    @Test
    void theShortCutAgreesWithTheLibraryOnAJvmsSymbols() {
        String jvm = System.getProperty("java.home") + "/lib/server/libjvm.so";
        String library =
                Outcome.of("g++", "-print-file-name=libstdc++.so").output().strip();
        List<String> symbols = (Outcome.of("nm", "-j", jvm).out()
                        + Outcome.of("nm", "-jD", library).output())
                .lines()
                .filter(symbol -> symbol.startsWith("_Z") && symbol.length() < 1000)
                .toList();
        assertThat(symbols).hasSizeGreaterThan(3000);
        assertThat(symbols.stream()
                        .filter(symbol -> !Demangler.demangle(symbol).equals(Demangler.byLibrary(symbol)))
                        .limit(9))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            _ZN2ns5Queue4pushEi | ns::Queue::push
            _ZNK2ns5QueueclEv | ns::Queue::operator()
            _Z3maxIiET_S0_S0_ | max<int>
            _ZN2ns4workEv.cold | ns::work
            _ZNSt6vectorIiSaIiEE9push_backERKi | std::vector<int, std::allocator<int> >::push_back
            _ZN12_GLOBAL__N_14spinEv | (anonymous namespace)::spin
            _ZN2ns5countE | ns::count
            _ZThn8_N5Queue4pushEi | non-virtual thunk to Queue::push(int)
            _Znonsense | _Znonsense
            main | main
            """)
    void showsCxxNamesWithoutParameters(String symbol, String name) {
        assertThat(Demangler.demangle(symbol)).isEqualTo(name);
    }
}
