package jeton;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Describes the algorithm, above its class. */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface About {
    String name();

    String summary() default "";

    /** A formula, such as "2(n-1)". */
    String cost() default "";

    /** The cost under heavy load, if that is another. */
    String heavyCost() default "";

    /** The timers that pace a routine check. Any other is a time-out. */
    String[] periods() default {};

    /** The time-outs that run for one to two times the length that they are set to. */
    String[] drawn() default {};

    boolean needsFifo() default false;
}
