import dev.cyclescope.jmh.CyclescopeProfiler;
import org.jspecify.annotations.NullMarked;
import org.openjdk.jmh.profile.ProfilerException;

/// JMH finds a profiler that is not its own by the class's full name, so `-prof cyclescope` needs a class called that.
@NullMarked
@SuppressWarnings({"DefaultPackage", "IdentifierName"})
public final class cyclescope extends CyclescopeProfiler {
    public cyclescope(String options) throws ProfilerException {
        super(options);
    }
}
