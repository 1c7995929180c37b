
acmekkkkkkkkkkkkkkkk 